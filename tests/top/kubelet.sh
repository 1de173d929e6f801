# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The cgroups and log files of a Kubernetes node, as kubelet and containerd make them with the
# systemd driver. Pod N is ns(N % 7)/job-N, with a sandbox and the containers "app" and "log".

# pod_path N: sets $pod, which is under the cgroup mount, and $uid.
pod_path() {
	local classes=('' burstable besteffort)
	local class=${classes[$1 % 3]}

	printf -v uid '%08x-7b42-4d6e-9a15-%012x' $(($1 * 2654435761 % 2 ** 32)) "$1"
	pod=kubepods.slice/${class:+kubepods-$class.slice/}kubepods-${class:+$class-}pod${uid//-/_}.slice
}

# container_path N sandbox|app|log: also sets $container and $id.
container_path() {
	local -A number=([sandbox]=1 [app]=2 [log]=3)

	pod_path "$1"
	printf -v id '%012x%052x' $(((3 * $1 + number[$2]) * 173961102589771 % 2 ** 48)) "$1"
	container=$pod/cri-containerd-$id.scope
}

# make_pods NR: from 1 on.
make_pods() {
	local n name pod uid container id folders=() links=()

	for ((n = 1; n <= $1; n++)); do
		for name in sandbox app log; do
			container_path $n $name
			folders+=("/sys/fs/cgroup/$container")
			[[ $name == sandbox ]] || links+=("../pods/job-${n}_ns$((n % 7))_$name-$id.log")
		done
		folders+=("/var/log/pods/ns$((n % 7))_job-${n}_$uid")
	done
	mkdir -p /var/log/containers "${folders[@]}"
	ln -s -t /var/log/containers "${links[@]}"
}

# in_container N NAME COMMAND...: replaces the calling shell.
in_container() {
	container_path "$1" "$2"
	echo 0 >"/sys/fs/cgroup/$container/cgroup.procs"
	exec "${@:3}"
}
