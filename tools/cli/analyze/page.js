// SPDX-License-Identifier: GPL-2.0
// Draws a report's charts with dygraphs. charts.c describes their data.
/* global Dygraph */
"use strict";

/**
 * @typedef {{name: string, colour: number, states: string, values: (null|number|number[])[]}} Line
 * @typedef {{title: string[], unit: string, lines: Line[]}} Chart
 * @typedef {{chart: Chart, plot: HTMLElement, when: HTMLElement, cursor: HTMLElement,
 *            readouts: HTMLElement[], drawn: Line[], graph: any}} View
 */

/** @type {{times: number[], charts: Chart[]}} */
const data = JSON.parse(document.getElementById("data").textContent);
const times = data.times;
const last = times.length - 1;
const whole = last ? [times[0], times[last]] : [0, 2 * times[0] || 1];
const ZOOM_STEP = 2;
const GAP_MARK_HEIGHT = 3;
const GAP = /[-EA]/;
const NR_COLOURS = 8;
const MAX_DRAWN_POINTS = 1500;
const CLICK_PIXELS = 5;

/** @type {View[]} */
const views = [];
let range = whole;
// The row whose values are shown, and the one that a click or a key has chosen to zoom in on.
let selected = -1;
let pinned = -1;

/** @type {(parent: Element, tag: string, properties?: object) => any} */
function add(parent, tag, properties = {}) {
	return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** @type {(name: string) => string} */
function colour(name) {
	return getComputedStyle(document.body).getPropertyValue("--" + name).trim();
}

/**
 * Beyond the style's own colours, each is a golden angle from the one before it.
 * @type {(line: Line) => string}
 */
function lineColour({ colour: index }) {
	if (index < NR_COLOURS)
		return colour("line" + index);
	return `hsl(${Math.round(index * 137.5) % 360}, 65%, ${colour("lightness")})`;
}

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @type {(value: number) => string} */
function valueText(value) {
	return (Math.abs(value) < 1e6 ? plain : wholeNumber).format(value);
}

/** @type {(value: number) => string} */
function axisText(value) {
	const power = Math.abs(value) < 1e5 ? 0 : Math.floor(Math.log10(Math.abs(value)) / 3);

	if (power > 6 || (value && Math.abs(value) < 1e-3))
		return value.toExponential(1);
	return plain.format(value / 1000 ** power) + " kMGTPE"[power].trim();
}

/** @type {(seconds: number) => string} */
function timeText(seconds) {
	if (whole[1] < 120)
		return Number(seconds.toFixed(3)) + " s";

	const ms = Math.round(seconds * 1000);
	const rest = new Date(ms % 3600e3).toISOString().slice(14, 23).replace(/\.?0*$/, "");

	return Math.floor(ms / 3600e3) + ":" + rest;
}

/**
 * Ticks at round numbers of seconds, minutes or hours.
 * @type {(from: number, to: number, pixels: number) => {v: number, label: string}[]}
 */
function timeTicks(from, to, pixels) {
	const least = (to - from) / Math.max(pixels / 70, 2);
	const decade = 10 ** Math.floor(Math.log10(least));
	const clock = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];
	const step = (whole[1] >= 120 && least > 10 && clock.find(size => size >= least)) ||
		decade * [1, 2, 5, 10].find(size => size * decade >= least);
	const first = Math.ceil(from / step);

	return Array.from({ length: Math.floor(to / step) - first + 1 },
		(_, i) => ({ v: (first + i) * step, label: timeText((first + i) * step) }));
}

/** @type {(line: Line, row: number) => string} */
function readoutText(line, row) {
	const value = line.values[row];
	const state = line.states[row];
	const mark = "aA".includes(state) ? "~" : "";
	const gaps = "EA".includes(state) ? ", with gaps" : "";

	if (value === null)
		return state === "." ? "not running" : "n/a";
	if (typeof value === "number")
		return mark + valueText(value) + gaps;
	return `${mark}${valueText(value[1])} (${valueText(value[0])} to ${valueText(value[2])}${gaps})`;
}

/**
 * Shows the values of a bucket under each chart, or none for -1.
 * @type {(row: number) => void}
 */
function select(row) {
	selected = row;
	for (const view of views) {
		view.when.textContent = row < 0 ? "" : "at " + timeText(times[row]);
		view.chart.lines.forEach((line, i) => {
			view.readouts[i].textContent = row < 0 ? "" : readoutText(line, row);
		});
		view.cursor.hidden = !inView(row);
		view.cursor.style.left = view.graph.toDomXCoord(times[row]) + "px";
	}
}

/** @type {(row: number) => boolean} */
function inView(row) {
	return times[row] >= range[0] && times[row] <= range[1];
}

/**
 * The first bucket that ends at that time or later.
 * @type {(time: number) => number}
 */
function rowAt(time) {
	const row = times.findIndex(end => end >= time);

	return row < 0 ? last : row;
}

/** @type {(time: number) => number} */
function nearestRow(time) {
	const row = rowAt(time);

	return row && time - times[row - 1] < times[row] - time ? row - 1 : row;
}

/** @type {(value: number|number[]) => number[]} */
function lowMeanHigh(value) {
	return Array.isArray(value) ? value : [value, value, value];
}

/**
 * The rows from first to end of a line, with each so many merged as charts.c would merge them.
 * @type {(line: Line, first: number, end: number, width: number) => Line}
 */
function merged(line, first, end, width) {
	const result = { ...line, states: "", values: [] };

	for (let start = first; start < end; start += width) {
		const stop = Math.min(start + width, end);
		const states = line.states.slice(start, stop);
		let [low, sum, high, known] = [Infinity, 0, -Infinity, 0];

		for (let row = start; row < stop; row++) {
			const value = lowMeanHigh(line.values[row]);

			if (line.values[row] === null)
				continue;
			low = Math.min(low, value[0]);
			sum += value[1];
			high = Math.max(high, value[2]);
			known++;
		}
		result.values.push(!known ? null : low === high ? low : [low, sum / known, high]);
		result.states += known ? (GAP.test(states) ? "EA" : "ea")[+/[aA]/.test(states)] :
			".-"[+GAP.test(states)];
	}
	return result;
}

/**
 * Keeps in the view what is drawn of the range, which has no more points than can be seen, and
 * returns that as dygraphs takes it.
 * @type {(view: View) => any[][]}
 */
function rowsToDraw(view) {
	const first = Math.max(rowAt(range[0]) - 1, 0);
	const end = rowAt(range[1]) + 1;
	const width = Math.ceil((end - first) / MAX_DRAWN_POINTS);

	view.drawn = view.chart.lines.map(line => merged(line, first, end, width));
	return view.drawn[0].values.map((_, i) => [
		(times[first + i * width] + times[Math.min(first + (i + 1) * width, end) - 1]) / 2,
		...view.drawn.map(line => lowMeanHigh(line.values[i])),
	]);
}

function showRange() {
	document.getElementById("range").textContent =
		`${timeText(range[0])} to ${timeText(range[1])}`;
}

/** @type {(from: number, to: number) => void} */
function zoomTo(from, to) {
	const all = whole[1] - whole[0];
	const width = Math.min(Math.max(to - from, 2 * all / times.length), all);
	const start = Math.max(whole[0], Math.min(from, whole[1] - width));

	range = width === all ? whole : [start, start + width];
	for (const view of views)
		view.graph.updateOptions({ file: rowsToDraw(view), dateWindow: range });
	showRange();
	select(selected);
}

/** @type {(factor: number) => void} */
function zoomBy(factor) {
	const middle = inView(pinned) ? times[pinned] : (range[0] + range[1]) / 2;
	const half = (range[1] - range[0]) / factor / 2;

	zoomTo(middle - half, middle + half);
}

/** @type {(seconds: number) => void} */
function pan(seconds) {
	zoomTo(range[0] + seconds, range[1] + seconds);
}

/** @type {(row: number) => void} */
function stepTo(row) {
	pinned = Math.max(0, Math.min(row, last));
	select(pinned);
	if (!inView(pinned))
		pan(times[selected] - (range[0] + range[1]) / 2);
}

/**
 * The row between two times in which some line is furthest above its base.
 * @type {(chart: Chart, from: number, to: number, base: (line: Line) => number) => number}
 */
function highestRow(chart, from, to, base = () => 0) {
	const first = rowAt(from);
	let best = nearestRow((from + to) / 2);
	let highest = 0;

	for (const line of chart.lines) {
		const floor = base(line);

		for (let row = first; row <= last && times[row] <= to; row++) {
			const high = lowMeanHigh(line.values[row])[2];

			if (high !== null && high - floor > highest)
				[best, highest] = [row, high - floor];
		}
	}
	return best;
}

/** @type {(view: View, event: MouseEvent, pixels?: number) => number} */
function timeAt(view, event, pixels = 0) {
	return view.graph.toDataXCoord(event.clientX - view.plot.getBoundingClientRect().left + pixels);
}

/**
 * A burst can be narrower than a pixel, so a click finds the one that is next to it.
 * @type {(view: View, event: MouseEvent) => void}
 */
function onClick(view, event) {
	const row = nearestRow(timeAt(view, event));

	stepTo(highestRow(view.chart, timeAt(view, event, -CLICK_PIXELS), timeAt(view, event, CLICK_PIXELS),
		line => line.values[row] === null ? Infinity : lowMeanHigh(line.values[row])[2]));
}

/** @type {(view: View) => void} */
function followPointer(view) {
	let pressedAt = 0;

	view.plot.addEventListener("mousemove", event => select(nearestRow(timeAt(view, event))));
	view.plot.addEventListener("mouseleave", () => pinned < 0 || select(pinned));
	view.plot.addEventListener("mousedown", event => { pressedAt = event.clientX; }, true);
	view.plot.addEventListener("click",
		event => Math.abs(event.clientX - pressedAt) > 1 || onClick(view, event));
}

/** @type {(event: KeyboardEvent, chart: Chart) => void} */
function onKey(event, chart) {
	const zoomHere = (/** @type {number} */ factor) => {
		pinned = selected;
		zoomBy(factor);
	};
	const page = Math.ceil((rowAt(range[1]) - rowAt(range[0])) / 10);
	const action = {
		ArrowLeft: () => stepTo(selected - 1),
		ArrowRight: () => stepTo(selected + 1),
		PageUp: () => stepTo(selected - page),
		PageDown: () => stepTo(selected + page),
		Home: () => stepTo(0),
		End: () => stepTo(last),
		p: () => stepTo(highestRow(chart, range[0], range[1])),
		"+": () => zoomHere(ZOOM_STEP),
		"=": () => zoomHere(ZOOM_STEP),
		"-": () => zoomHere(1 / ZOOM_STEP),
		0: () => zoomTo(whole[0], whole[1]),
		Escape: () => zoomTo(whole[0], whole[1]),
	}[event.key];

	if (!action || event.ctrlKey || event.metaKey || event.altKey)
		return;
	event.preventDefault();
	action();
}

/** @type {(line: Line, row: number) => boolean} */
function isComplete(line, row) {
	return line.states[row] === "e" || line.states[row] === "a";
}

/**
 * The range of each bucket and the marks of its gaps, in columns that are wide enough to see.
 * @type {(line: Line, index: number, plot: any) => void}
 */
function plotShades(line, index, { drawingContext: context, plotArea: area, points }) {
	const share = Math.ceil(2 * points.length / area.w);
	const gapY = area.y + area.h - (index + 1) * GAP_MARK_HEIGHT;

	for (let i = 0; i < points.length; i += share) {
		const column = points.slice(i, i + share);
		const ranges = column.filter(point => Array.isArray(line.values[point.idx]));
		const width = area.w * share / points.length;
		const left = (column[0].canvasx + column[column.length - 1].canvasx - width) / 2;
		// dygraphs has the highest value in y_bottom.
		const top = Math.min(...ranges.map(point => point.y_bottom));
		const bottom = Math.max(...ranges.map(point => point.y_top));

		if (ranges.length)
			context.fillRect(left, area.y + area.h * top, width, area.h * (bottom - top));
		if (column.some(point => GAP.test(line.states[point.idx])))
			context.fillRect(left, gapY, width, GAP_MARK_HEIGHT);
	}
}

/**
 * The stock plotters would join a line across a gap within a bucket, dash all of a line or none,
 * and fade a peak that is narrower than a pixel.
 * @type {(line: Line, index: number, plot: any) => void}
 */
function plotLine(line, index, plot) {
	const context = plot.drawingContext;
	const area = plot.plotArea;
	const [solid, dashed, solidDots, hollowDots] = Array.from({ length: 4 }, () => new Path2D());
	/** @type {(row: number) => boolean} */
	const complete = row => isComplete(line, row);
	let previous = null;
	let open = null;

	// A window can be narrower than the axis, as while a pane opens.
	if (area.w < 1)
		return;
	context.save();
	Object.assign(context, { strokeStyle: plot.color, fillStyle: plot.color, lineJoin: "bevel" });
	context.globalAlpha = 0.5;
	plotShades(line, index, plot);
	for (const point of plot.points) {
		const state = line.states[point.idx];
		const x = point.canvasx;

		if (line.values[point.idx] === null)
			continue;
		if (previous && complete(point.idx - 1) && complete(point.idx)) {
			const path = state === "e" && line.states[previous.idx] === "e" ? solid : dashed;

			if (path !== open)
				path.moveTo(previous.canvasx, previous.canvasy);
			path.lineTo(x, point.canvasy);
			open = path;
		} else {
			const dots = "eE".includes(state) ? solidDots : hollowDots;

			open = null;
			if (!complete(point.idx) || !complete(point.idx + 1)) {
				dots.moveTo(x + 2, point.canvasy);
				dots.arc(x, point.canvasy, 2, 0, 2 * Math.PI);
			}
		}
		previous = point;
	}
	context.globalAlpha = 1;
	context.lineWidth = plot.points.length > area.w ? 1 : 1.75;
	context.stroke(solid);
	context.stroke(hollowDots);
	context.fill(solidDots);
	context.setLineDash([5, 4]);
	context.stroke(dashed);
	context.restore();
}

/** @type {(view: View) => void} */
function draw(view) {
	const lines = view.chart.lines;
	const { mousedown, willDestroyContextMyself } = Dygraph.defaultInteractionModel;

	if (view.graph)
		view.graph.destroy();
	// Names are left to this script, since dygraphs would take them for HTML.
	view.graph = new Dygraph(view.plot, rowsToDraw(view), {
		labels: ["time", ...lines.map((_, i) => String(i))],
		colors: lines.map(lineColour),
		customBars: true,
		includeZero: true,
		yRangePad: 6,
		dateWindow: range,
		legend: "never",
		plotter: plot => plotLine(view.drawn[plot.setName], Number(plot.setName), plot),
		gridLineColor: colour("rule"),
		gridLineWidth: 1,
		axisLineColor: colour("faint"),
		axisLabelFontSize: 12,
		rightGap: 12,
		axes: {
			x: { ticker: timeTicks, drawGrid: false, axisLabelWidth: 56 },
			y: { axisLabelFormatter: axisText, axisLabelWidth: 48, pixelsPerLabel: 22 },
		},
		// No touch handlers: a finger scrolls the page, and a tap arrives as a mouse does.
		interactionModel: {
			mousedown, willDestroyContextMyself, dblclick: () => zoomTo(whole[0], whole[1]),
		},
		zoomCallback: zoomTo,
		drawHighlightPointCallback: () => {},
	});
	view.plot.append(view.cursor);
	view.readouts.forEach((readout, i) => {
		readout.parentElement.querySelector("i").style.color = lineColour(lines[i]);
	});
}

/** @type {(parent: Element, chart: Chart) => View} */
function addChart(parent, chart) {
	const figure = add(parent, "figure");
	const caption = add(figure, "figcaption");
	const unit = chart.unit === "/s" ? "events/s" : chart.unit;
	const plot = add(figure, "div", { className: "plot", tabIndex: 0 });
	const legend = add(figure, "div", { className: "legend" });

	legend.classList.toggle("ranges", chart.lines.some(line => line.values.some(Array.isArray)));
	chart.title.forEach(textContent => add(caption, "b", { textContent }));
	add(caption, "span", { textContent: unit });
	plot.setAttribute("role", "application");
	plot.setAttribute("aria-label", `Chart of ${chart.lines.map(line => line.name).join(", ")}`);
	plot.setAttribute("aria-describedby", "keys");
	plot.addEventListener("keydown", event => onKey(event, chart));
	plot.addEventListener("focus", () => {
		legend.setAttribute("aria-live", "polite");
		select(selected < 0 ? rowAt(range[0]) : selected);
	});
	plot.addEventListener("blur", () => legend.removeAttribute("aria-live"));

	const readouts = chart.lines.map(line => {
		const item = add(legend, "div");

		add(item, "i");
		add(item, "span", { textContent: line.name });
		return add(item, "b");
	});

	const cursor = add(plot, "div", { className: "cursor", hidden: true });
	const view = { chart, plot, readouts, cursor, when: add(caption, "time"), drawn: [], graph: null };

	followPointer(view);
	return view;
}

/** @type {(parent: Element) => void} */
function addControls(parent) {
	const controls = add(parent, "div", { id: "controls" });
	/** @type {[string, () => void][]} */
	const buttons = [
		["Zoom in", () => zoomBy(ZOOM_STEP)],
		["Zoom out", () => zoomBy(1 / ZOOM_STEP)],
		["Earlier", () => pan((range[0] - range[1]) / 2)],
		["Later", () => pan((range[1] - range[0]) / 2)],
		["All", () => zoomTo(whole[0], whole[1])],
	];

	for (const [textContent, onclick] of buttons)
		add(controls, "button", { textContent, onclick });
	add(controls, "output", { id: "range" });
	add(parent, "p", {
		id: "keys",
		className: "hint",
		textContent: "Point at a chart for its values. Drag to zoom, or click and zoom in. " +
			"Keys: ← and → step, p finds the peak, + and - zoom, 0 shows all.",
	});
}

function drawAll() {
	views.forEach(draw);
	select(selected);
}

const container = document.getElementById("charts");

addControls(container);
views.push(...data.charts.map(chart => addChart(container, chart)));
showRange();
drawAll();

// A canvas keeps the colours and the size that it was drawn with. Scripts do not see the layout
// for print, so a class gives the charts those of paper beforehand.
const looks = document.documentElement.classList;

for (const type of ["beforeprint", "afterprint"]) {
	addEventListener(type, () => {
		looks.toggle("paper", type === "beforeprint");
		drawAll();
	});
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change",
	() => looks.contains("paper") || drawAll());
