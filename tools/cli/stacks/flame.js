// SPDX-License-Identifier: GPL-2.0
// Draws a flame graph, and searches and sorts the table. flame_data.c describes the data.
"use strict";

/**
 * @typedef {{name: string, short: string, object: number, depth: number, total: number, self: number,
 *            inlined: boolean, shares: (null|number)[], start: number, parent: ?Frame,
 *            children: Frame[], matches?: boolean}} Frame
 */

/** @type {{unit: string, parts: string[], objects: string[], functions: [string, number, string?][],
 *          frames: (null|number)[][]}} */
const data = JSON.parse(document.getElementById("data").textContent);
const [graph, search, details, table] =
	["graph", "search", "details", "table"].map(id => document.getElementById(id));
const ROW_PIXELS = 20;
const MIN_PIXELS = 0.5;
const MIN_BORDER_PIXELS = 3;
const MIN_TEXT_PIXELS = 24;
const LETTER_PIXELS = 6.5;
const NR_FILLS = 8;

const allFrames = readFrames();
const root = allFrames[0];
const busiestObjects = data.parts.length ? [] : rankObjects();
const rows = table ? [...table.tBodies[0].rows] : [];
/** @type {Map<Frame, HTMLElement>} */
const boxes = new Map();
let zoomed = root;
let current = root;

/** @returns {Frame[]} */
function readFrames() {
	const path = [];

	return data.frames.map(([index, depth, total, self, inlined, ...shares]) => {
		const [name, object, short = name] = data.functions[index];
		const parent = depth ? path[depth - 1] : null;
		const before = parent && parent.children[parent.children.length - 1];
		const start = before ? before.start + before.total : parent ? parent.start : 0;

		path[depth] = { name, short, object, depth, total, self, inlined: !!inlined, shares, start,
			parent, children: [] };
		if (parent)
			parent.children.push(path[depth]);
		return path[depth];
	});
}

/** @returns {number[]} the objects that get a colour */
function rankObjects() {
	const selves = data.objects.map(() => 0);

	for (const frame of allFrames.filter(frame => frame.object >= 0))
		selves[frame.object] += frame.self;
	return [...selves.keys()].sort((a, b) => selves[b] - selves[a]).slice(0, NR_FILLS);
}

/**
 * A part leads if it is a standard error ahead of each other one, and of all that is not known.
 * @param {Frame} frame
 * @returns {number} the part, or -1
 */
function leadingPart({ shares }) {
	const parts = data.parts.map((_, i) => ({ i, share: shares[2 * i], error: shares[2 * i + 1] }))
		.filter(part => typeof part.share === "number").sort((a, b) => b.share - a.share);
	const [first, ...others] = parts;

	if (parts.length < data.parts.length)
		others.push({ share: parts.reduce((rest, part) => rest - part.share, 100), error: 0 });
	return first && others.every(other =>
		first.share - other.share > Math.hypot(first.error, other.error)) ? first.i : -1;
}

/** @param {number} index @returns {string} */
function fill(index) {
	return index < 0 ? "plain" : "fill" + index;
}

/** @param {string} tag @param {...(string|Node)} content @returns {HTMLElement} */
function element(tag, ...content) {
	const made = document.createElement(tag);

	made.append(...content);
	return made;
}

/** @param {number} index @param {string} text @returns {HTMLElement} */
function swatch(index, text) {
	return element("span", Object.assign(element("i"), { className: fill(index) }),
		element("bdi", text));
}

/** @param {number} value @returns {string} such as "12.5% (250 ms)" */
function amount(value) {
	const percent = 100 * value / root.total;
	const [scale, unit] = data.unit !== "nanoseconds" ? [1, data.unit === "count" ? "" : " " + data.unit] :
		value >= 1e9 ? [1e9, " s"] : value >= 1e6 ? [1e6, " ms"] : [1e3, " \u00b5s"];
	const digits = (value / scale).toLocaleString("en", { maximumSignificantDigits: 3 });

	return `${percent && percent < 0.1 ? percent.toPrecision(1) : percent.toFixed(1)}% (${digits}${unit})`;
}

/** @param {Frame} frame */
function select(frame) {
	const parts = data.parts.map((label, i) => swatch(i, typeof frame.shares[2 * i] === "number" ?
		`${label} ${frame.shares[2 * i].toFixed(1)}% \u00b1${frame.shares[2 * i + 1].toFixed(1)}` :
		`${label} n/a`));
	const place = frame.object >= 0 ? data.objects[frame.object] : frame.depth ? "task" : "";

	if (boxes.has(current))
		boxes.get(current).classList.remove("current");
	current = frame;
	if (boxes.has(current) && current !== root)
		boxes.get(current).classList.add("current");
	details.replaceChildren(
		element("div", element("span", "Total " + amount(frame.total)),
			element("span", "Self " + amount(frame.self)), ...parts),
		element("div", element("b", frame.name),
			element("span", place + (frame.inlined ? ", inlined" : ""))));
}

/**
 * A name of C++ or Rust has its own part last, so what does not fit is taken from the front.
 * @param {Frame} frame @param {number} pixels @returns {string}
 */
function fitName({ name, short }, pixels) {
	const fits = text => text.length * LETTER_PIXELS < pixels;

	if (pixels < MIN_TEXT_PIXELS)
		return "";
	if (fits(name))
		return name;

	const scopes = short.split("::");

	while (scopes.length > 1 && !fits(scopes.join("::")))
		scopes.shift();
	return scopes.join("::");
}

/** @param {Frame} frame @param {number} pixels of the whole graph @returns {HTMLElement} */
function makeBox(frame, pixels) {
	const isCaller = frame.depth < zoomed.depth;
	const width = isCaller ? 1 : frame.total / zoomed.total;
	const left = isCaller ? 0 : (frame.start - zoomed.start) / zoomed.total;
	const box = element("div", fitName(frame, width * pixels));

	box.className = fill(data.parts.length ? leadingPart(frame) : busiestObjects.indexOf(frame.object));
	box.classList.toggle("caller", isCaller);
	box.classList.toggle("narrow", width * pixels < MIN_BORDER_PIXELS);
	box.classList.toggle("match", !!frame.matches);
	box.style.cssText = `top: ${frame.depth * ROW_PIXELS}px; left: ${100 * left}%; width: ${100 * width}%`;
	box.frame = frame;
	return box;
}

function draw() {
	const pixels = graph.clientWidth, shown = [zoomed], page = document.createDocumentFragment();

	for (const frame of shown)
		for (const child of frame.children)
			if (child.total / zoomed.total * pixels >= MIN_PIXELS)
				shown.push(child);
	graph.style.height = (shown[shown.length - 1].depth + 1) * ROW_PIXELS + "px";
	for (let caller = zoomed.parent; caller; caller = caller.parent)
		shown.push(caller);
	boxes.clear();
	for (const frame of shown)
		boxes.set(frame, page.appendChild(makeBox(frame, pixels)));
	graph.replaceChildren(page);
	select(boxes.has(current) ? current : zoomed);
}

/** @param {Frame} frame */
function zoom(frame) {
	zoomed = current = frame;
	draw();
}

/** Finds the text in names and paths. A name in double quotes has to be the whole name. */
function applySearch() {
	const text = search.value, whole = /^"(.+)"$/.exec(text), lower = text.toLowerCase();
	const fits = name => whole ? name === whole[1] : name.toLowerCase().includes(lower);
	const objects = data.objects.map(fits);
	let sum = 0, inside = Infinity;

	for (const frame of allFrames) {
		frame.matches = !!text && frame !== root && (fits(frame.name) || !!objects[frame.object]);
		// What a match calls has been counted with it.
		if (frame.depth <= inside) {
			inside = frame.matches ? frame.depth : Infinity;
			sum += frame.matches ? frame.total : 0;
		}
	}

	const names = new Set(allFrames.filter(frame => frame.matches).map(frame => frame.name));

	for (const row of rows) {
		const name = row.querySelector(".name").textContent;

		row.hidden = !fits(name) && !names.has(name);
	}
	document.getElementById("found").textContent = !text ? "" :
		sum ? amount(sum) + " in matching frames and their callees" : "No frame matches";
	graph.classList.toggle("searched", !!text);
	draw();
}

function reset() {
	search.value = "";
	zoomed = current = root;
	applySearch();
}

/** @param {string} key @returns {Frame|undefined} */
function neighbour(key) {
	const drawn = [...boxes.keys()];
	const row = drawn.filter(frame => frame.depth === current.depth);

	return {
		ArrowUp: current.parent,
		ArrowDown: drawn.filter(frame => frame.parent === current).sort((a, b) => b.total - a.total)[0],
		ArrowLeft: row[row.indexOf(current) - 1],
		ArrowRight: row[row.indexOf(current) + 1],
	}[key];
}

/** Rows without a number in that column go last. @param {HTMLTableCellElement} heading */
function sortBy(heading) {
	const byName = !heading.classList.contains("number"), was = heading.getAttribute("aria-sort");
	const sign = (was ? was === "descending" : byName) ? 1 : -1;
	const keyed = rows.map(row => {
		const text = row.cells[heading.cellIndex].textContent;
		const [, digits, prefix] = /(-?[\d.]+) ?([kMGTP]?)/.exec(text.replace(/,/g, "")) || [];

		return { row, text, number: digits * 1000 ** (prefix ? "kMGTP".indexOf(prefix) + 1 : 0) };
	});

	keyed.sort((a, b) => byName ? sign * a.text.localeCompare(b.text) :
		isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number) || 0);
	for (const cell of heading.parentNode.cells)
		cell.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
	table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
}

function setUpTable() {
	for (const heading of table.tHead.rows[0].cells) {
		heading.append(element("button", ...heading.childNodes));
		heading.addEventListener("click", () => sortBy(heading));
	}
	table.tBodies[0].addEventListener("click", ({ target }) => {
		if (!target.closest(".name") || !getSelection().isCollapsed)
			return;
		search.value = `"${target.closest(".name").textContent}"`;
		zoomed = root;
		applySearch();
		search.scrollIntoView({ block: "nearest" });
	});
}

function setUpLegend() {
	const labels = data.parts.length ? data.parts :
		busiestObjects.map(object => data.objects[object].replace(/.*\//, ""));
	const rest = data.parts.length ? "no clear leader, or too few samples" : "other";

	document.getElementById("legend").append(...labels.map((label, i) => swatch(i, label)),
		swatch(-1, rest));
}

graph.addEventListener("mousemove", ({ target }) =>
	target.frame && target.frame !== current && select(target.frame));
graph.addEventListener("click", ({ target }) => target.frame && zoom(target.frame));
graph.addEventListener("keydown", event => {
	if (event.altKey || event.ctrlKey || event.metaKey || !/^(Arrow|Enter)/.test(event.key))
		return;
	event.preventDefault();
	if (event.key === "Enter")
		zoom(current);
	else
		select(neighbour(event.key) || current);
	boxes.get(current).scrollIntoView({ block: "nearest" });
});
document.addEventListener("keydown", event => {
	if (event.key === "Escape") {
		reset();
	} else if (event.key === "/" && event.target !== search) {
		event.preventDefault();
		search.focus();
	}
});
search.addEventListener("input", applySearch);
document.getElementById("reset").addEventListener("click", reset);
addEventListener("resize", draw);

document.getElementById("viewer").hidden = false;
setUpLegend();
if (table)
	setUpTable();
applySearch();
