// What the charts share: their size, the axis of values, and reading a point by pointer or keys.

import { fill, h, svg } from "../lib/dom.js";
import { compact, count, size } from "../lib/format.js";

/** @import {Content} from "../lib/dom.js" */

/**
 * A round value is a power of `base` times one of `steps`.
 * @typedef {{exact: (value: number) => string, brief: (value: number) => string, base: number,
 *   steps: number[]}} Unit
 */
/** @typedef {{left: number, right: number, top: number, bottom: number, y: (value: number) => number}} Plot */
/** @typedef {{x: number, y: number, label: string, value: string}} Point */
/** @typedef {{marks: Content, ticks: {x: number, text: string}[], points: Point[]}} Drawing */

/** @type {Unit} */
export const COUNTS = { exact: count, brief: compact, base: 10, steps: [1, 2, 5] };
/** @type {Unit} */
export const BYTES = { exact: size, brief: size, base: 2, steps: [1] };

const HEIGHT = 190;
export const LETTER_WIDTH = 6.5;

/**
 * Up to six round values from zero, the last of which is at least `largest`.
 * @param {number} largest
 * @param {Unit} unit
 */
function gridValues(largest, { base, steps }) {
  const least = Math.max(largest / 5, 1);
  const scale = base ** Math.floor(Math.log(least) / Math.log(base));
  const step = scale * (steps.find((each) => each * scale >= least) ?? base);
  return Array.from({ length: Math.max(Math.ceil(largest / step), 1) + 1 }, (_, at) => at * step);
}

/**
 * A chart that is drawn anew at each width, so that its text keeps its size.
 * @param {{title: string, unit: Unit, values: number[], tone?: string,
 *   draw: (plot: Plot) => Drawing}} options
 */
export function chart({ title, unit, values, tone = "accent", draw }) {
  const grid = gridValues(
    values.reduce((a, b) => Math.max(a, b), 0),
    unit,
  );
  const picture = svg("svg", { height: HEIGHT, "aria-hidden": "true" });
  const cursor = svg("g", "cursor");
  const readout = h("div", { class: "readout", "aria-live": "polite" });
  /** @type {Point[]} */
  let points = [];
  let chosen = -1;

  /** @param {number} index Or -1 for none. */
  function choose(index) {
    chosen = index;
    const point = points[index];
    fill(
      cursor,
      point && [
        svg("path", { d: `M${point.x} 8V${HEIGHT - 24}` }),
        svg("circle", { cx: point.x, cy: point.y, r: 4 }),
      ],
    );
    fill(readout, point && [h("b", "", point.value), h("small", "", point.label)]);
    if (!point) return;
    const left =
      point.x > frame.clientWidth / 2 ? point.x - readout.offsetWidth - 10 : point.x + 10;
    readout.style.left = `${Math.max(left, 0)}px`;
  }

  /** @param {PointerEvent} event */
  function pointermove(event) {
    const x = event.clientX - frame.getBoundingClientRect().left;
    const distance = (/** @type {number} */ at) => Math.abs(points[at].x - x);
    choose(points.reduce((best, _, at) => (distance(at) <= distance(best) ? at : best), 0));
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const last = points.length - 1;
    const index = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(index, last)));
  }

  /** @param {number} width */
  function paint(width) {
    const left = 12 + LETTER_WIDTH * Math.max(...grid.map((value) => unit.brief(value).length));
    const [right, top, bottom] = [width - 6, 8, HEIGHT - 24];
    const y = (/** @type {number} */ value) =>
      bottom - ((bottom - top) * value) / grid[grid.length - 1];
    const drawing = draw({ left, right, top, bottom, y });
    points = drawing.points;
    const rules = grid.map((value) => [
      svg("path", { class: "rule", d: `M${left} ${y(value)}H${right}` }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, unit.brief(value)),
    ]);
    const ticks = drawing.ticks.map(({ x, text }) => {
      const half = (text.length * LETTER_WIDTH) / 2;
      return svg(
        "text",
        { x: Math.max(half, Math.min(x, width - half)), y: HEIGHT - 6, "text-anchor": "middle" },
        text,
      );
    });
    fill(picture, rules, drawing.marks, ticks, cursor);
  }

  const frame = h(
    "div",
    {
      class: `chart ${tone}`,
      role: "group",
      "aria-label": `${title}. The arrow keys read out its values.`,
      tabindex: 0,
      pointermove,
      keydown,
      focus: () => chosen < 0 && choose(points.length - 1),
      pointerleave: () => choose(-1),
      blur: () => choose(-1),
    },
    picture,
    readout,
  );
  new ResizeObserver(() => frame.isConnected && paint(frame.clientWidth)).observe(frame);
  return frame;
}
