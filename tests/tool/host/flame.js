// SPDX-License-Identifier: GPL-2.0
// What Chromium makes of the flame graphs that stacks.sh has written.
"use strict";

const assert = require("assert").strict;
const { Browser, PHONE } = require("./browser.js");

const browser = new Browser();
const HOSTILE = "</script><img src=x onerror=alert(1)>&amp;\"";

/** @returns {Promise<object[]>} the frames as drawn, with places in percent of the graph */
function boxes() {
	return browser.get(`[...document.querySelectorAll("#graph div")].map(box => {
		const whole = box.parentNode.getBoundingClientRect(), own = box.getBoundingClientRect();

		return { name: box.textContent, x: own.x + own.width / 2, y: own.y + own.height / 2,
			left: Math.round(100 * (own.x - whole.x) / whole.width),
			width: Math.round(100 * own.width / whole.width),
			colour: getComputedStyle(box).backgroundColor, dim: getComputedStyle(box).opacity < 0.5 };
	})`);
}

/** @param {string} name */
async function box(name) {
	return (await boxes()).find(box => box.name === name);
}

/** @param {string} name @returns {Promise<string>} what the legend calls that frame's colour */
async function colourOf(name) {
	return browser.get(`[...document.querySelectorAll("#legend i")].find(swatch =>
		getComputedStyle(swatch).backgroundColor === "${(await box(name)).colour}").parentNode.textContent`);
}

/** @param {{x: number, y: number}} point */
async function click(point) {
	await browser.mouse("mousePressed", point, "left");
	await browser.mouse("mouseReleased", point, "left");
}

/** @param {string} selector */
async function clickOn(selector) {
	await click(await browser.get(`(node => {
		node.scrollIntoView({ block: "center" });
		const { x, y, width, height } = node.getBoundingClientRect();
		return { x: x + width / 2, y: y + height / 2 };
	})(document.querySelector("${selector}"))`));
}

/** @param {string} text @returns {Promise<string>} */
async function searchFor(text) {
	await browser.press("Escape", "/");
	await browser.send("Input.insertText", { text });
	return (await browser.texts("#found"))[0];
}

const details = () => browser.texts("#details div > *");
const names = () => browser.texts("#table tr:not([hidden]) td.name");

/** @param {string} name */
async function keep(name) {
	if (process.env.SCREENSHOTS)
		await browser.screenshot(`${process.env.SCREENSHOTS}/flame-${name}.png`);
}

const checks = {
	async width_is_time_and_colour_is_the_largest_part() {
		await browser.open("topdown.html");
		assert.deepEqual((await boxes()).map(({ name, left, width }) => `${name} ${left} ${width}`), [
			"all 0 100", "app 0 90", "helper 90 10", "main 0 90", "libc.so.6+0x1234 90 6", "memcpy 96 4",
			"chase 0 40", "guess 40 20", "read 60 10", "walk 70 20", "coin 40 20", "vfs_read 60 10",
			"walk 70 15",
		]);
		assert.equal(await colourOf("chase"), "back-end bound");
		assert.equal(await colourOf("guess"), "bad speculation");
		assert.equal(await colourOf("walk"), "retiring");
		// Two parts are within the error; there are few samples; the largest part is not known.
		for (const name of ["vfs_read", "libc.so.6+0x1234", "memcpy"])
			assert.match(await colourOf(name), /^no clear leader/);
		await browser.mouse("mouseMoved", await box("coin"));
		assert.deepEqual(await details(), ["Total 20.0% (200 ms)", "Self 20.0% (200 ms)",
			"retiring 20.0% ±1.0", "bad speculation 70.0% ±1.9", "front-end bound 5.0% ±0.5",
			"back-end bound 5.0% ±0.5", "coin", "/opt/app, inlined"]);
		assert.deepEqual(await browser.texts("#notes li"), ["3 samples were lost"]);
		await keep("topdown");
	},

	async zoom() {
		await browser.open("topdown.html");
		await click(await box("walk"));
		assert.deepEqual((await boxes()).map(({ name, width }) => `${name} ${width}`).sort(),
			["all 100", "app 100", "main 100", "walk 100", "walk 75"]);
		await click(await box("app"));
		assert.equal((await box("chase")).width, 44);
		await clickOn("#reset");
		assert.equal((await box("chase")).width, 40);
	},

	async keyboard() {
		await browser.open("topdown.html");
		await browser.get("document.getElementById('graph').focus()");
		await browser.press("ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
		assert.equal((await details())[6], "guess");
		assert.equal((await box("coin")).width, 100);
		await browser.press("Escape");
		assert.equal((await box("coin")).width, 20);
	},

	async search() {
		await browser.open("topdown.html");
		assert.match(await searchFor("WALK"), /^20\.0% \(200 ms\)/, "recursion counts once");
		assert.deepEqual((await boxes()).filter(box => !box.dim).map(box => box.name), ["walk", "walk"]);
		assert.deepEqual(await names(), ["walk", "walk"]);
		await keep("search");
		assert.match(await searchFor("libc"), /^20\.0%/);
		assert.deepEqual(await names(), ["libc.so.6+0x1234", "memcpy"]);
		assert.equal(await searchFor("(["), "No frame matches");
		await searchFor("\"read\"");
		assert.deepEqual((await boxes()).filter(box => !box.dim).map(box => box.name), ["read"]);
	},

	async table() {
		await browser.open("topdown.html");
		await clickOn("#table th:nth-child(2) button");
		assert.deepEqual(await browser.texts("#table td:nth-child(2)"),
			["128 MB", "64 MB", "64 kB", "32 kB", ...Array(4).fill("0 kB"), "n/a"]);
		await clickOn("#table th:nth-child(2) button");
		assert.deepEqual((await browser.texts("#table td:nth-child(2)")).slice(-2), ["128 MB", "n/a"]);
		await clickOn("#table th.text button");
		assert.deepEqual((await browser.texts("#table td.text")).slice(0, 4),
			["[kernel]", "/lib/libc.so.6", "/lib/libc.so.6", "/opt/app"]);
		await clickOn("#table th.name button");
		await clickOn("#table td.name");
		assert.deepEqual((await boxes()).filter(box => !box.dim).map(box => box.name), ["chase"]);
	},

	async without_topdown_colour_is_the_object() {
		await browser.open("plain.html", { scheme: "dark" });
		assert.equal(await colourOf("chase"), "app");
		assert.equal(await colourOf("memcpy"), "libc.so.6");
		assert.equal(await colourOf("vfs_read"), "[kernel]");
		await keep("plain");
	},

	async names_stay_text() {
		await browser.open("odd.html");
		await browser.mouse("mouseMoved", await box(HOSTILE));
		assert.deepEqual((await details()).slice(2), [HOSTILE, "/" + HOSTILE]);
		assert.deepEqual(await browser.texts("h1, #notes li"), [HOSTILE, HOSTILE]);
		assert.ok((await names()).includes(HOSTILE));
		assert.ok(await box("a;b?[2J?"));
		assert.deepEqual(await browser.texts("img"), []);
	},

	async a_long_name_keeps_its_own_part() {
		await browser.open("long.html");
		assert.deepEqual((await boxes()).slice(2).map(box => box.name), ["read_u64",
			"insert_tail::{closure#0}", "std::__cxx11::basic_string::compare", "std::operator<"]);
		await click(await box("read_u64"));
		assert.ok(await box("<gimli::read::Slice<gimli::Little> as gimli::Reader>::read_u64"));
	},

	async on_a_phone() {
		await browser.open("topdown.html", { screen: PHONE });
		assert.ok(await browser.get("document.documentElement.scrollWidth") <= PHONE.width);
		assert.equal((await box("chase")).width, 40);
		await keep("phone");
	},

	async without_scripts_there_is_the_table() {
		await browser.open("topdown.html", { scripts: false });
		assert.equal((await names()).length, 9);
		assert.deepEqual(await browser.texts("noscript p"), ["The graph needs JavaScript."]);
	},

	async without_samples() {
		await browser.open("empty.html");
		assert.deepEqual(await browser.texts(".finding"), ["There are no samples to draw."]);
	},

	async too_many_frames() {
		await browser.open("large.html");
		assert.match((await browser.texts("#notes li"))[0], /^Frames of up to 0\.0027% are neither/);
		assert.match((await browser.texts(".hint"))[1], /the first 2000 of 30000 rows/);
		assert.ok((await boxes()).length < 200, "what is under a pixel is not drawn");
		await click((await boxes())[2]);
		assert.ok((await boxes()).length > 900, "until it is zoomed");
		assert.match(await searchFor("\"f0\""), /^0\.005% \(40 µs\)/);
	},
};

async function main() {
	await browser.newTab();
	for (const [name, check] of Object.entries(checks)) {
		console.log(name);
		await check();
		assert.deepEqual(browser.complaints, []);
		assert.equal(browser.requests.length, 1, "the page asks for nothing more");
	}
}

main().catch(error => {
	console.error(error);
	process.exitCode = 1;
}).finally(() => browser.close());
