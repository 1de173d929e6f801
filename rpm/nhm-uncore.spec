# SPDX-License-Identifier: GPL-2.0
#
# For RHEL and its kin, Fedora and SUSE. "make rpm" fills in the version from dkms.conf.

%bcond_without ncurses
%bcond_without microhttpd
%bcond_without libdw

%{!?_udevrulesdir:%global _udevrulesdir %{_prefix}/lib/udev/rules.d}
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}

%global units nhm-uncore-exporter.service nhm-uncore-collector.service

# None of these distributions is known to package dygraphs: --define 'dygraphs FILE' names a copy.
%global settings PREFIX=%{_prefix} LIBDIR=%{_libdir} UDEVDIR=%{_udevrulesdir} UNITDIR=%{_unitdir} \\\
    CFLAGS='%{optflags}' LDFLAGS='%{?build_ldflags}' DYGRAPHS='%{?dygraphs}' \\\
    %{!?with_ncurses:NCURSES=} %{!?with_microhttpd:MICROHTTPD=} %{!?with_libdw:LIBDW= LIBIBERTY=}

Name:           nhm-uncore
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Show memory traffic, TopDown and CPI stacks from perf counters
Group:          System/Monitoring
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64 ppc64 ppc64le

BuildRequires:  gcc
BuildRequires:  libcsv-devel
BuildRequires:  libpfm-devel
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libkmod)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  uthash-devel
%if %{with libdw}
# This has libiberty, for its demangler.
BuildRequires:  binutils-devel
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(zlib)
%endif
%if %{with microhttpd}
BuildRequires:  pkgconfig(libmicrohttpd)
%endif
%if %{with ncurses}
BuildRequires:  pkgconfig(ncursesw)
%endif
Recommends:     %{name}-dkms = %{version}-%{release}
Suggests:       perf

%description
The nhm-uncore command reads perf counters, among them those of the nhm_uncore
kernel module. It shows memory bandwidth and latency per socket, and TopDown
shares, a CPI stack and other metrics for commands, running processes and
cgroups. A Prometheus exporter comes with it, as a service that is installed
disabled.

%package dkms
Summary:        Perf driver for the Nehalem uncore and derived metrics
Group:          System/Kernel
BuildArch:      noarch
Requires:       dkms
Requires:       gcc
Requires:       make
Requires(preun): dkms
Requires(posttrans): dkms
Recommends:     perf

%description dkms
The nhm_uncore kernel module lets perf count and sample the events that belong
to a whole socket of an Intel Nehalem or Westmere processor. On others too, it
offers sums and differences of events as ordinary perf events. This package
holds the source, which DKMS builds for each kernel that has its headers.

%package -n lib%{name}1
Summary:        Count perf events and metrics in regions of a program
Group:          System/Libraries

%description -n lib%{name}1
This library counts the events and metrics of the nhm-uncore command in named
regions of a program, and gives each value with its quality.

%package -n lib%{name}-devel
Summary:        Development files of lib%{name}
Group:          Development/Libraries
Requires:       lib%{name}1%{?_isa} = %{version}-%{release}

%description -n lib%{name}-devel
The header, manual page and example for programs that use lib%{name}.

%prep
%autosetup

%build
%make_build -C tools %{settings}

%install
%make_install -C tools %{settings}
make install-source DESTDIR=%{buildroot}

%check
test "$(build/tools/nhm-uncore --version)" = "%{name} %{version}"

%post
systemctl daemon-reload >/dev/null 2>&1 || :

%preun
if [ $1 -eq 0 ]; then
    systemctl disable --now %{units} >/dev/null 2>&1 || :
fi

%postun
systemctl daemon-reload >/dev/null 2>&1 || :
if [ $1 -ge 1 ]; then
    systemctl try-restart nhm-uncore-exporter.service >/dev/null 2>&1 || :
fi

# In an upgrade this runs first, and the next one last. So DKMS never has two versions at once, and
# another release of the same version is built anew.
%preun dkms
dkms remove -m %{name} -v %{version} --all || :

# DKMS exits with 77, or before 3.0.7 with 9, for a kernel that dkms.conf rules out.
%posttrans dkms
dkms add -m %{name} -v %{version} || :
for headers in /lib/modules/*/build/Makefile; do
    [ -e "$headers" ] || continue
    kernel=$(basename "${headers%%/build/Makefile}")
    dkms install -m %{name} -v %{version} -k "$kernel"
    case $? in
    0 | 9 | 77) ;;
    *) echo "%{name}: the module could not be built for $kernel" >&2 ;;
    esac
done

%post -n lib%{name}1 -p /sbin/ldconfig

%postun -n lib%{name}1 -p /sbin/ldconfig

%files
%license COPYING
%{_bindir}/%{name}
%{_bindir}/%{name}-exporter
%{_mandir}/man1/%{name}.1*
%{_mandir}/man8/%{name}-exporter.8*
%{_datadir}/%{name}
%{_datadir}/bash-completion/completions/%{name}
%dir %{_datadir}/zsh
%dir %{_datadir}/zsh/site-functions
%{_datadir}/zsh/site-functions/_%{name}
%doc %{_datadir}/doc/%{name}
%exclude %{_datadir}/doc/%{name}/examples/region.c
%{_udevrulesdir}/60-%{name}.rules
%{_unitdir}/%{name}-*.service
%dir %{_sysconfdir}/%{name}
%dir %{_sysconfdir}/%{name}/metrics.d
%config(noreplace) %{_sysconfdir}/default/%{name}-exporter

%files dkms
%license COPYING
%doc docs/*.md docs/images
%{_usrsrc}/%{name}-%{version}

%files -n lib%{name}1
%license COPYING
%{_libdir}/lib%{name}.so.1

%files -n lib%{name}-devel
%{_includedir}/%{name}.h
%{_libdir}/lib%{name}.so
%{_libdir}/pkgconfig/%{name}.pc
%{_mandir}/man3/*.3*
%dir %{_datadir}/doc/%{name}
%dir %{_datadir}/doc/%{name}/examples
%doc %{_datadir}/doc/%{name}/examples/region.c

%changelog
* @DATE@ @MAINTAINER@ - @VERSION@-1
- Release @VERSION@.
