// SPDX-License-Identifier: GPL-2.0
// Checks the pages that report.sh has made in the current folder.
//
// usage: node pages.js all | CHECK...      SCREENSHOTS names a folder for pictures of them
"use strict";

const assert = require("assert").strict;
const { execFileSync } = require("child_process");
const { Browser, DESKTOP, PHONE } = require("./browser.js");

const browser = new Browser();

async function keep(name) {
	if (process.env.SCREENSHOTS)
		await browser.screenshot(`${process.env.SCREENSHOTS}/${name}.png`);
}

const readouts = () => browser.texts(".legend b");
const ranges = () => browser.get("views.map(view => view.graph.xAxisRange().map(Math.round))");

// Where the first chart has that time, in the window.
function placeOf(time) {
	return browser.get(`{
		const box = views[0].plot.getBoundingClientRect();
		({ x: box.x + views[0].graph.toDomXCoord(${time}), y: box.y + 50 });
	}`);
}

// For each column of pixels from one time to another, whether the first chart has ink at that value.
function inkAt(from, to, value) {
	return browser.get(`{
		const graph = views[0].graph;
		const [left, y] = graph.toDomCoords(${from}, ${value});
		const width = Math.round(graph.toDomXCoord(${to}) - left);
		const copy = new OffscreenCanvas(width, 6).getContext("2d");

		copy.drawImage(graph.hidden_, -Math.round(left), 3 - Math.round(y));

		const pixels = copy.getImageData(0, 0, width, 6).data;
		const coloured = at => pixels[at + 3] > 64 && Math.abs(pixels[at] - pixels[at + 1]) > 50;

		Array.from({ length: width }, (_, x) => [0, 1, 2, 3, 4, 5].some(row => coloured(4 * (row * width + x))));
	}`);
}

const heading = async () => (await browser.texts("h1"))[0];
const findings = async () => (await browser.texts(".finding")).join(" ");
const legend = chart => browser.get(`data.charts[${chart}].lines.map(line => line.name)`);
const rows = () => browser.get(
	"[...document.querySelectorAll('.grid tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))");

async function click(place) {
	for (const type of ["mouseMoved", "mousePressed", "mouseReleased"])
		await browser.mouse(type, place, type === "mouseMoved" ? "none" : "left");
}

// As a hand does it: the pointer crosses the chart on its way to the button.
async function zoomIn() {
	await browser.mouse("mouseMoved", await browser.get(
		"({ x: views[0].plot.getBoundingClientRect().x + 80, y: views[0].plot.getBoundingClientRect().y + 5 })"));
	await click(await browser.get(`{
		const box = document.querySelector("button").getBoundingClientRect();
		({ x: box.x + 10, y: box.y + 10 });
	}`));
}

// The runs of letters and digits that do not stand on one line.
function brokenWords() {
	return browser.get(`{
		const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
		const broken = [];

		for (let node; (node = walker.nextNode());) {
			for (const word of node.parentElement.closest("script") ? [] : node.data.matchAll(/\\w+/g)) {
				const range = new Range();

				range.setStart(node, word.index);
				range.setEnd(node, word.index + word[0].length);
				if (new Set([...range.getClientRects()].map(box => box.top)).size > 1)
					broken.push(word[0]);
			}
		}
		broken;
	}`);
}

// Whether the first text stands to the left of the second in that element.
function standsBefore(selector, first, second) {
	return browser.get(`{
		const left = text => {
			const walker = document.createTreeWalker(document.querySelector("${selector}"), NodeFilter.SHOW_TEXT);
			const range = new Range();

			while (!walker.nextNode().data.includes(text));
			range.setStart(walker.currentNode, walker.currentNode.data.indexOf(text));
			range.setEnd(walker.currentNode, range.startOffset + text.length);
			return range.getBoundingClientRect().left;
		};
		left("${first}") < left("${second}");
	}`);
}

// What a colleague who has only the page must find there.
const readings = {
	async exec() {
		await browser.open("exec.html");
		assert.equal(await heading(), "pid:190 (postgres) read the most from DRAM: 1.440 GB");
	},

	async exit() {
		await browser.open("exit.html");
		assert.equal(await heading(), "pid:176 (backup) read the most from DRAM: ~2 GB");
		assert.deepEqual((await rows()).map(row => [row[0], row[1], row[3]]),
			[["pid:176 (backup)", "~2 GB", "~666.7"], ["pid:142 (nightly.sh)", "~500 MB", "~166.7"]]);
		await keep("exit");
	},

	async removed() {
		await browser.open("removed.html");
		assert.deepEqual(await browser.get("[...new Set(data.charts[0].lines[0].values)]"), [100, null]);
		assert.ok((await inkAt(5.1, 6.9, 100)).every(Boolean), "a line");
		for (const value of [100, 50, 33])
			assert.ok(![...await inkAt(2.2, 4.8, value), ...await inkAt(7.2, 10.8, value)].some(Boolean));
		await keep("removed");
	},

	async cgroups() {
		await browser.open("cgroups.html");
		assert.equal(await heading(), "The largest part of cgroup:db is back-end bound: 75.0% of the issue slots");
		assert.match((await browser.texts("caption"))[0], /^cgroup:db/);
		await keep("cgroups");
	},

	async imported() {
		await browser.open("imported.html");
		assert.match(await heading(), /is tma_backend_bound: ~60.0%/);
		assert.match(await findings(), /tma_memory_bound, at ~50.0%.* tma_dram_bound, at ~45.0%/);
	},

	async channels() {
		await browser.open("hour.html");
		assert.match(await heading(), /^Socket 0 read the most from memory: 8,018 MB\/s \(mean over 1:00:00\)/);
		assert.match(await findings(), /Next is socket 1,/);
		await keep("hour");
	},

	async writes() {
		await browser.open("writes.html");
		assert.match(await heading(), /^Socket 1 wrote the most to memory: 9,00\d MB/);
		assert.deepEqual(await legend(0), ["socket 0 reads", "socket 0 writes", "socket 1 reads", "socket 1 writes"]);
		assert.ok((await browser.get("views[0].graph.yAxisRange()"))[1] > 9000);
		await keep("writes");
	},

	async burst() {
		await browser.open("hour.html");

		const place = await placeOf(2345);

		await click({ ...place, x: place.x + 2 });
		for (let i = 0; i < 9; i++)
			await zoomIn();
		assert.deepEqual((await ranges())[0], [2341, 2349]);
		assert.deepEqual((await readouts()).slice(0, 2), ["72,000.7", "2,000.65"], "the log's values");
		await browser.mouse("mouseMoved", await placeOf(2346));
		assert.deepEqual((await readouts()).slice(0, 2), ["8,000.02", "2,000.02"]);
		assert.ok(await browser.get("views.every(view => view.drawn.every(line => !line.values.some(Array.isArray)))"));
		await keep("burst");
	},

	async thirty() {
		await browser.open("thirty.html");

		const bytes = (await rows()).map(row => parseFloat(row[1].replace("~", "")) * (/GB/.test(row[1]) ? 1000 : 1));

		assert.equal(bytes.length, 31);
		assert.deepEqual(bytes, [...bytes].sort((a, b) => b - a));
		await browser.print("thirty.pdf");
		assert.ok(execFileSync("pdfinfo", ["thirty.pdf"], { encoding: "utf8" }).match(/Pages: +(\d+)/)[1] <= 5);
		await keep("thirty");
	},

	async colours() {
		await browser.open("exit.html");

		const pairs = await browser.get(`[...new Set(views.flatMap(view =>
			view.chart.lines.map((line, i) => line.name + " " + view.graph.getColors()[i])))]`);

		assert.deepEqual(pairs, ["pid:176 (backup) #0969da", "pid:142 (nightly.sh) #d1590a"]);
		await browser.open("thirty.html");
		for (const key of ["line.name", "line.colour"]) {
			assert.ok(await browser.get(`{
				const lines = data.charts.flatMap(chart => chart.lines);
				new Set(lines.map(line => ${key})).size === new Set(lines.map(line => line.name + line.colour)).size;
			}`));
		}
	},

	async build() {
		await browser.open("build.html");
		assert.match(await heading(), /^pid:8000 \(cc1\) read the most/);
		assert.equal(await browser.get("document.querySelectorAll('.grid tbody tr').length"), 14400);
		assert.equal((await browser.texts(".grid tbody tr:first-child th"))[0], "pid:8000 (cc1)");
	},

	async power() {
		await browser.open("power.html");
		assert.match(await heading(), /^The largest part is dispatch: 75.0%/);
		assert.deepEqual(await browser.texts(".tree th"), ["cycles", "dispatch", "issue"]);
	},

	async whole_words() {
		for (const page of ["imported", "thirty", "hour"]) {
			await browser.open(page + ".html", { screen: PHONE });
			assert.deepEqual(await brokenWords(), [], page);
			assert.equal(await browser.get("document.documentElement.scrollWidth"), PHONE.width, page);
			await keep("phone-" + page);
		}
	},

	async right_to_left() {
		await browser.open("hebrew_event.html");
		await browser.mouse("mouseMoved", await placeOf(1.1));
		assert.ok(await standsBefore("h1", "שלום", "12,345"));
		assert.ok(await standsBefore(".legend", "שלום", "12,345"));
		await browser.open("hebrew.html");
		await browser.get("select(0)");
		assert.ok(await standsBefore(".legend", "שלום", "5"));
		await keep("right-to-left");
	},
};

const checks = {
	...readings,

	async pointer() {
		await browser.open("memory.html");
		await browser.mouse("mouseMoved", await placeOf(40));
		assert.deepEqual(await readouts(), ["9,876.5", "1,500", "1,000"]);
		await keep("desktop");

		await browser.mouse("mousePressed", await placeOf(10), "left");
		await browser.mouse("mouseMoved", await placeOf(30), "left");
		await browser.mouse("mouseReleased", await placeOf(30), "left");
		assert.deepEqual(await ranges(), [[10, 30]]);
		await browser.get("document.querySelector('button:last-of-type').click()");
		assert.deepEqual(await ranges(), [[1, 60]]);
	},

	async keyboard() {
		await browser.open("memory.html");
		await browser.press(...Array(6).fill("Tab"), "ArrowRight");
		assert.deepEqual(await readouts(), ["4,020", "1,500", "1,100"]);
		await browser.press("p", "+", "+");
		assert.deepEqual(await browser.texts("time"), ["at 40 s"]);
		assert.deepEqual(await ranges(), [[33, 47]]);
		await browser.press("End");
		assert.deepEqual(await readouts(), ["4,600", "~1,500", "1,000"]);
		assert.deepEqual(await ranges(), [[45, 60]]);
		await browser.press("0", "Home", ...Array(21).fill("ArrowRight"));
		assert.equal((await readouts())[0], "n/a");
	},

	async marks() {
		await browser.open("memory.html");
		assert.ok((await inkAt(15, 18, 4165)).every(Boolean), "a line");
		assert.ok(!(await inkAt(19.5, 24.5, 4220)).some(Boolean), "no line across the gap");
		assert.ok((await inkAt(30, 39, 1500)).every(Boolean), "an exact line is solid");
		assert.equal(new Set(await inkAt(51, 59, 1500)).size, 2, "a partial one is dashed");
	},

	async resize() {
		await browser.open("memory.html");
		await browser.resize({ ...DESKTOP, width: 20 });
		await browser.resize(DESKTOP);
		assert.ok((await inkAt(15, 18, 4165)).every(Boolean), "the line is back");
	},

	async phone() {
		for (const page of ["topdown", "names", "memory"]) {
			await browser.open(page + ".html", { screen: PHONE });
			assert.equal(await browser.get("document.documentElement.scrollWidth"), PHONE.width, page);
			await keep("phone-" + page);
		}
		await browser.get("document.querySelector('button').click()");
		assert.deepEqual((await ranges())[0], [16, 45]);
	},

	async dark() {
		const colours = () => browser.get(
			"[getComputedStyle(document.body).backgroundColor, views[0].graph.getColors()[0]]");

		await browser.open("memory.html");
		assert.deepEqual(await colours(), ["rgb(255, 255, 255)", "#0969da"]);
		await browser.setScheme("dark");
		await browser.nextFrame();
		assert.deepEqual(await colours(), ["rgb(18, 22, 27)", "#58a6ff"]);
		await keep("dark");
	},

	async print() {
		const path = `${process.env.SCREENSHOTS || "."}/print.pdf`;

		await browser.open("memory.html", { scheme: "dark" });
		await browser.print(path);

		// The first page, in red, green and blue. A line in the light blue crosses most of it.
		const image = execFileSync("pdftoppm", ["-l", "1", "-scale-to-x", "800", "-scale-to-y", "1000", path],
			{ maxBuffer: 1 << 22 }).subarray(-3 * 800 * 1000);
		const columns = new Set();

		for (let at = 0; at < image.length; at += 3) {
			if (image[at] < 70 && image[at + 2] > 200)
				columns.add(at / 3 % 800);
		}
		assert.ok(columns.size > 500, `the lines cover ${columns.size} columns`);
		assert.deepEqual([...image.subarray(0, 3)], [255, 255, 255]);
		assert.equal(await browser.get("views[0].graph.getColors()[0]"), "#58a6ff", "dark again");
	},

	async no_scripts() {
		await browser.open("topdown.html", { scripts: false });
		assert.deepEqual(await browser.texts(".tree th"), [
			"retiring", "bad speculation", "front-end bound", "back-end bound", "memory bound",
			"core bound",
		]);
		await keep("topdown");
	},

	async single() {
		await browser.open("single.html");
		assert.ok((await inkAt(0.99, 1.01, 5)).some(Boolean), "one interval is a dot");
	},

	async names() {
		const name = process.env.ODD_NAME;

		await browser.open("names.html");
		await browser.mouse("mouseMoved", await placeOf(1.1));
		assert.equal(await browser.get("document.images.length"), 0);
		assert.deepEqual(await browser.texts(".legend span"), [name]);
		assert.deepEqual(await browser.texts(".tree th"), [name, "part"]);
		assert.ok((await browser.texts("dd")).includes(name));
	},

	async day() {
		let seconds = Infinity;

		// Other programs share the caches, so even CPU time varies. A new tab has a new process.
		for (let tries = 0; tries < 3 && seconds >= 1; tries++) {
			await browser.newTab();
			await browser.open("day.html");
			await browser.nextFrame();

			const { metrics } = await browser.send("Performance.getMetrics");

			seconds = metrics.find(metric => metric.name === "ProcessTime").value;
			console.log(`drawn in ${seconds} s of CPU time`);
		}
		assert.ok(seconds < 1);
		assert.equal((await readouts()).length, 20);
		assert.ok((await inkAt(54000, 54600, 95000)).some(Boolean), "the peak is drawn");
		await browser.press(...Array(6).fill("Tab"), "p");
		assert.match((await readouts())[3], / to 98,765\.5\)$/);
		await keep("day");
		await browser.get("select(rowAt(30000))");
		assert.match((await readouts())[3], /with gaps/);
	},
};

async function main() {
	await browser.newTab();
	const all = Object.keys(checks).filter(name => name !== "day");

	for (const name of process.argv[2] === "all" ? all : process.argv.slice(2)) {
		console.log(name);
		await checks[name]();
		assert.deepEqual(browser.complaints, []);
		assert.equal(browser.requests.length, 1, "the page asks for nothing more");
	}
}

main().catch(error => {
	console.error(error);
	process.exitCode = 1;
}).finally(() => browser.close());
