// overview.js - the verdict, the findings and the efficiency tree.
import { box, element, link, note, section } from "./dom.js";
import { firstRank, quantity } from "./format.js";

/** @param {Job} job */
export function pageHeader(job) {
  const facts = ` \u00b7 ${job.size} \u00b7 ${quantity(job.wall, "s")} \u00b7 `;
  const state = job.endReason && !job.verdict?.includes(job.endReason)
    ? `${job.state}: ${job.endReason}` : job.state;
  return element("header", {},
    element("p", {}, element("code", {}, job.command), facts,
      element("span", { className: job.state === "finished" ? "" : "bad" },
        state)),
    element("h1", {}, job.verdict));
}

/** @param {Finding} finding @param {Reveal} reveal */
function findingCard(finding, reveal) {
  const named = (/** @type {string} */ name) => element("code", {},
    link(name, () => reveal(firstRank(finding.ranks), name)));
  const entries = [...finding.evidence,
    { label: "Try", name: null, text: finding.advice }];
  const lines = entries.filter(({ text }) => text).flatMap(
    ({ label, name, text }) => [
      element("dt", {}, label),
      element("dd", { className: name ? "detail" : "" },
        name && named(name), element("span", {}, text)),
    ]);
  return element("article", { className: "finding" },
    box("title", box("kind", finding.kind), Boolean(finding.cost) &&
      box("cost", `costs ${quantity(finding.cost, "s")} over all ranks`)),
    element("h2", {}, finding.text), element("dl", {}, ...lines));
}

/** @param {Finding[]} findings @param {Reveal} reveal */
export function findingsPart(findings, reveal) {
  return element("div", { id: "findings" },
    ...findings.map((finding) => findingCard(finding, reveal)));
}

/**
 * @param {string} title @param {Measure} value @param {string} meaning
 * @param {...Child} factors
 */
function factor(title, value, meaning, ...factors) {
  const known = value ?? 0;
  const grade = known >= 0.9 ? "good" : known >= 0.75 ? "fair" : "bad";
  const style = `width:${100 * known}%;background:var(--${grade})`;
  return box("factor",
    element("div", { className: "title", title: meaning }, title,
      element("b", {},
        value === null ? "not measured" : quantity(value, "share"))),
    box("meter", element("i", { style })), ...factors);
}

/** @param {Job} job */
export function efficiencySection({ efficiency, hasMpi }) {
  return section("efficiency", "Efficiency", [],
    note("The share of the ranks' time that was useful. Each figure is the " +
      "product of those under it."),
    factor("Parallel efficiency", efficiency.parallel,
      "Mean useful time over the run's time",
      factor("Load balance", efficiency.load_balance,
        "Mean useful time over the busiest rank's"),
      hasMpi && factor("Communication", efficiency.communication,
        "The busiest rank's useful time over the run's time",
        factor("Serialisation", efficiency.serialisation,
          "What is left after ranks wait for each other in turn"),
        factor("Transfer", efficiency.transfer,
          "What is left after moving the data"))));
}

/** @param {Profile} profile */
export function trustSection({ job, warnings }) {
  return section("trust", "How far to trust this", [],
    box("", job.trust && `${job.trust}.`),
    ...warnings.map((text) => element("p", { className: "warning" }, text)),
    note(`Launch ${job.launchId}, shown by hpcprof ${job.version}.`));
}
