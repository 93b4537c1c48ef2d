// The convergence plot, and a small one for each prior that was recorded.

const SVG = canvas.firstChild.namespaceURI;
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

/** About `wanted` round numbers from `low` to `high`. */
function ticks(low, high, wanted) {
  const power = 10 ** Math.floor(Math.log10((high - low) / wanted));
  const step = power * [1, 2, 5, 10].find((k) => (high - low) / (k * power) <= wanted + 1);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, k) => Number(((first + k) * step).toPrecision(8)));
}

function plot({ name, sweeps, values }, width, height) {
  const [least, most, last] = [Math.min(...values), Math.max(...values), Math.max(1, ...sweeps)];
  const pad = 0.06 * (most - least || Math.abs(most) || 1);
  const [low, high] = [least - pad, most + pad];
  const [left, right, bottom] = [54, width - 16, height - 22];
  const x = (sweep) => left + ((right - left) * sweep) / last;
  const y = (value) => bottom - ((bottom - 6) * (value - low)) / (high - low);
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${name} went from ${values[0]} to ${values.at(-1)}` },
    ticks(low, high, Math.max(4, height / 55)).map((value) => [
      shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, `${value}`),
    ]),
    ticks(0, last, width / 100).filter(Number.isInteger).map((sweep) =>
      shape("text", { x: x(sweep), y: height - 5, "text-anchor": "middle" }, sweep.toLocaleString("en")),
    ),
    shape("polyline", { points: values.map((value, k) => `${x(sweeps[k])},${y(value)}`).join(" ") }),
    shape("circle", { cx: x(sweeps.at(-1)), cy: y(values.at(-1)), r: 3 }),
  );
}

const figures = data.trace.map(({ name }) => {
  const title = name === "log_likelihood" ? "Joint log-likelihood per token, by sweep" : name.replace(":", " of ");
  return element("figure", {}, element("h3", {}, title), element("div"));
});
byId("plots").append(...figures);
byId("notices").append(
  ...data.notices.map((text) => element("p", { class: "notice" }, text)),
  note("The curve should level off. If it is still rising at the end, fit again with more sweeps."),
);
document.querySelector("[data-view=training]").classList.toggle("warned", data.notices.length > 0);

function drawPlots() {
  figures.forEach((figure, k) => {
    if (figure.clientWidth) figure.lastChild.replaceChildren(plot(data.trace[k], figure.clientWidth, k ? 140 : 280));
  });
}
new ResizeObserver(drawPlots).observe(byId("training"));
