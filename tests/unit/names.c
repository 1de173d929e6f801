// SPDX-License-Identifier: GPL-2.0
/* The names of pods, containers and units, over the files that kubelet and Docker leave. */
#include <sys/stat.h>
#include <unistd.h>

#include "lib/names/names.h"
#include "fake.h"

#define UID	"0f3a9c1e-7b42-4d6e-9a15-c8e2b7d40163"
#define UID_	"0f3a9c1e_7b42_4d6e_9a15_c8e2b7d40163"
#define HASH	"5d1c07e2b9a84f36a0c4e1d27b93f658"
#define ID	"9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0"
#define OTHER	"c3fcd3d76192e4007dfb496cca67e13b57edf4a22be3c955ac49da2e2107b67a"

#define SLICE	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_ ".slice"
#define FOLDER	"/kubepods/besteffort/pod" UID
#define LINK	CONTAINER_LOGS "/cart-5d9c_shop_side-car-" ID ".log"
#define CONFIG	"/containers/" ID "/config.v2.json"

static struct namer namer = { &fake.machine };

static const char *name_of(const char *path)
{
	static char *text;

	context("%s", path);
	free(text);
	text = namer_text(&namer, path);
	return text ?: "none";
}

static void remove_file(const char *path)
{
	char *whole __free(text) = format("%s%s", fake.machine.root, path);

	MUST(unlink(whole));
}

static void make_pod(void)
{
	fake_file("", POD_LOGS "/shop_cart-5d9c_" UID "/side-car/0.log");
	fake_file("", LINK);
}

TEST(each_runtime_with_either_driver)
{
	static const char * const paths[] = {
		SLICE "/cri-containerd-" ID ".scope", SLICE "/crio-" ID ".scope",
		SLICE "/docker-" ID ".scope", FOLDER "/" ID, FOLDER "/crio-" ID,
		"/kubepods.slice/kubepods-pod" UID_ ".slice/cri-containerd-" ID ".scope",
		"kubepods/pod" UID "/" ID "/",
		"/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod" UID_ ".slice/crio-" ID ".scope",
		"/system.slice/containerd.service/kubepods-burstable-pod" UID_ ".slice:cri-containerd:" ID,
	};

	fake_init(1);
	make_pod();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct cgroup_name name __free(cgroup_name) = namer_find(&namer, paths[i]);

		CHECK_STR(name_of(paths[i]), "shop/cart-5d9c/side-car");
		CHECK_STR(name.namespace, "shop");
		CHECK_STR(name.pod, "cart-5d9c");
		CHECK(cgroup_is_named(&name) && !name.unit);
	}
	CHECK_STR(name_of(SLICE), "shop/cart-5d9c");
	CHECK_STR(name_of(FOLDER), "shop/cart-5d9c");
	CHECK_STR(name_of(SLICE "/crio-conmon-" ID ".scope"), "shop/cart-5d9c/side-car.conmon");
	fake_file("", POD_LOGS "/kube-system_etcd-node1_" HASH "/etcd/0.log");
	namer_next_round(&namer);
	CHECK_STR(name_of("/kubepods/burstable/pod" HASH), "kube-system/etcd-node1");
}

TEST(what_is_inside_a_container_is_not_named_twice)
{
	struct cgroup_name name __free(cgroup_name) = {};

	fake_init(1);
	make_pod();
	name = namer_find(&namer, SLICE "/crio-" ID ".scope/container");
	CHECK(name.container && !cgroup_is_named(&name));
	CHECK_STR(name_of(FOLDER "/" ID "/system.slice/cron.service"),
		  "shop/cart-5d9c/side-car/system.slice/cron.service");
	CHECK_STR(name_of("/docker/" OTHER FOLDER), "c3fcd3d76192" FOLDER);
}

TEST(a_name_that_is_not_found_leaves_the_short_id)
{
	fake_init(1);
	CHECK_STR(name_of(FOLDER "/" ID), "0f3a9c1e/9e107d9d372b");
	CHECK_STR(name_of("/system.slice/docker-" OTHER ".scope"), "c3fcd3d76192");
	fake_file("", POD_LOGS "/" UID "/0.log");
	fake_file("", POD_LOGS "/a__" UID "/0.log");
	fake_file("", CONTAINER_LOGS "/a_b_" ID ".log");
	fake_file("", CONTAINER_LOGS "/a_b_-" ID ".log");
	fake_file("", CONTAINER_LOGS "/a_b_c-" ID ".log.1");
	namer_next_round(&namer);
	CHECK_STR(name_of(FOLDER "/" ID), "0f3a9c1e/9e107d9d372b");
}

TEST(other_cgroups_have_no_name)
{
	static const char * const paths[] = {
		"", "/", "/kubepods.slice", "/kubepods.slice/kubepods-burstable.slice", "/system.slice",
		"/batch/pod" UID, "/kubepods/podcast", "/x" ID, "/" ID "0", "/.service",
	};

	fake_init(1);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		CHECK_STR(name_of(paths[i]), "none");
}

TEST(a_name_may_come_late_and_outlast_its_file)
{
	fake_init(1);
	fake_file("", CONTAINER_LOGS "/other.log");
	for (int round = 0; round < 3; round++) {
		CHECK_STR(name_of(FOLDER "/" ID), "0f3a9c1e/9e107d9d372b");
		namer_next_round(&namer);
	}
	/* The time of a file moves in ticks. */
	usleep(20000);
	make_pod();
	CHECK_STR(name_of(FOLDER "/" ID), "shop/cart-5d9c/side-car");

	remove_file(LINK);
	for (int round = 0; round < 3; round++) {
		namer_next_round(&namer);
		CHECK_STR(name_of(FOLDER "/" OTHER), "shop/cart-5d9c/c3fcd3d76192");
		CHECK_STR(name_of(FOLDER "/" ID), "shop/cart-5d9c/side-car");
	}
	namer_next_round(&namer);
	namer_next_round(&namer);
	CHECK_STR(name_of(FOLDER "/" ID), "shop/cart-5d9c/9e107d9d372b");
}

TEST(docker_names_its_containers)
{
	fake_init(1);
	fake_file("{\"Config\": {\"Name\": \"no\"}, \"Name\": \"/web\"}", DOCKER_DATA CONFIG);
	CHECK_STR(name_of("/system.slice/docker-" ID ".scope"), "web");
	CHECK_STR(name_of("/docker/" ID), "web");

	usleep(20000);
	fake_file("{\"Name\": \"/renamed\"}", DOCKER_DATA CONFIG);
	namer_next_round(&namer);
	CHECK_STR(name_of("/docker/" ID), "renamed");

	fake_file("{\"data-root\": \"/srv/docker\"}", DOCKER_SETTINGS);
	fake_file("{\"Name\": \"/moved\"}", "/srv/docker" CONFIG);
	namer_next_round(&namer);
	CHECK_STR(name_of("/docker/" ID), "moved");
}

TEST(a_damaged_file_of_docker_gives_no_name)
{
	static const char * const texts[] = { "", "{\"Name\": \"/we", "[]", "{\"Name\": 7}", "{\"Name\": \"/\"}" };
	char *path __free(text) = NULL;

	fake_init(1);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		fake_file(texts[i], DOCKER_DATA CONFIG);
		CHECK_STR(name_of("/docker/" ID), "9e107d9d372b");
		free_namer(&namer);
	}
	remove_file(DOCKER_DATA CONFIG);
	path = format("%s" DOCKER_DATA CONFIG, fake.machine.root);
	MUST(mkfifo(path, 0600));
	CHECK_STR(name_of("/docker/" ID), "9e107d9d372b");
}

TEST(a_unit_has_its_escapes_undone)
{
	fake_init(1);
	CHECK_STR(name_of("/system.slice/nginx.service"), "nginx.service");
	CHECK_STR(name_of("/system.slice/_cpu.service"), "cpu.service");
	CHECK_STR(name_of("/machine.slice/machine-qemu\\x2d1\\x2ddb.scope/libvirt/vcpu0"),
		  "machine-qemu-1-db.scope/libvirt/vcpu0");
	CHECK_STR(name_of("/user.slice/user-0.slice/user@0.service/app.slice/job.scope"), "job.scope");
	CHECK_STR(name_of("/caf\\xc3\\xa9\\xff\\x00\\x2.service"), "caf\xc3\xa9?\\x00\\x2.service");
}
