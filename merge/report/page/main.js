// main.js - putting the page together, findings first.
import {
  functionsSection, rankTableSection, stacksSection, waitsSection,
} from "./details.js";
import { box, element, section } from "./dom.js";
import { flameSection } from "./flame.js";
import { matrixSection, memorySection, timelineSection } from "./heat.js";
import {
  efficiencySection, findingsPart, pageHeader, trustSection,
} from "./overview.js";
import { ranksSection } from "./ranks.js";
import { sortableTable } from "./table.js";

/** @param {Profile} profile */
function pageOf(profile) {
  const { job, tables } = profile;
  const [flame, reveal] = flameSection(profile);
  const matrix = matrixSection(profile);
  const memory = memorySection(profile);
  const trust = trustSection(profile);
  const warned = profile.warnings.length > 0;
  return box("",
    pageHeader(job),
    findingsPart(profile.findings, reveal),
    warned && trust,
    stacksSection(profile),
    box("pair", efficiencySection(job), ranksSection(profile, reveal)),
    timelineSection(profile),
    flame,
    waitsSection(profile, reveal),
    functionsSection(profile, reveal),
    job.hasMpi && section("mpi", "MPI calls", [], sortableTable(tables.mpi)),
    rankTableSection(profile, reveal),
    matrix ? box("pair", matrix, memory) : memory,
    section("counters", "Counters", [], sortableTable(tables.counters)),
    !warned && trust);
}

/** @param {string} id */
function navigationLink(id) {
  const label = id === "mpi" ? "MPI" : id[0].toUpperCase() + id.slice(1);
  return element("a", { href: `#${id}` }, label);
}

/** @type {Profile} */
const shownProfile = JSON.parse(
  document.getElementById("data")?.textContent ?? "");
const page = pageOf(shownProfile);
document.title = `${shownProfile.job.command} \u00b7 hpcprof`;
document.querySelector("main")?.append(page);
document.querySelector("nav")?.append(
  ...[...page.querySelectorAll("[id]:not(:empty)")].map(
    ({ id }) => navigationLink(id)));
