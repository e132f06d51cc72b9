// The choice that Compare and Browse share: a table, a protocol, and two systems that each have an input.
"use strict";

spokenqa.chooseSystems = (() => {
  const { choose, withdraw, check } = spokenqa;
  const HUMAN = { key: "Human", title: "Human" };
  const NOBODY = { key: "", title: "None" };
  const runIn = (track, entry) => track.runs.find((run) => run.key === entry?.key);

  /** An entry and its input. By default it is the best one that had the same input as `other`. */
  function chooseSide(side, table, { other, optional }) {
    const tracks = table.tracks.toSorted((x, y) => (y === other?.track) - (x === other?.track) || y.usual - x.usual);
    const entries = [...new Map(tracks.flatMap((track) => track.runs).map((run) => [run.key, run])).values()];
    const rival = entries.find((entry) => entry.key !== other?.entry?.key) ?? entries[0];
    const listed = entries.toSorted((x, y) => x.title.localeCompare(y.title));
    const entry = choose(side, [optional && NOBODY, ...listed, table.people && HUMAN].filter(Boolean), {
      fallback: optional ? NOBODY : rival,
      missing: (key) => `${table.title} has no entry ${key}.`,
    });
    if (entry === NOBODY || entry === HUMAN || !table.inputs) {
      withdraw(`${side}-input`);
      return { entry, track: table.inputs ? undefined : table.tracks[0] };
    }
    const inputs = table.tracks.map((track) => ({ key: track.input, title: track.title + (runIn(track, entry) ? "" : " (no result)") }));
    const input = choose(`${side}-input`, inputs, {
      fallback: { key: tracks.find((track) => runIn(track, entry))?.input },
      missing: (key) => (entry ? `${table.title} has no input ${key}.` : ""),
    });
    return { entry, track: table.tracks.find((track) => track.input === input?.key) };
  }

  /** Each value of each slice. A way of slicing that two systems do not share says whose it is. */
  function slicesOf(systems) {
    const ways = new Map(systems.flatMap((system) => Object.entries(system.slices).map(([name, slice]) => {
      const shared = systems.every((other) => other.slices[name]?.of === slice.of);
      const owner = system.track.audio ? system.name : system.track.title.toLowerCase();
      return [shared ? name : `${name} of ${owner}`, { ...slice, title: slice.title + (shared ? "" : ` of ${owner}`) }];
    })));
    return [...ways].flatMap(([name, { title, values, of }]) => values.map((value, code) => (
      { key: `${name}=${value}`, title: `${title}: ${value}`, has: (i) => of.charCodeAt(i) - 48 === code })));
  }

  return async (need, { needsTwo }) => {
    const catalogue = await need("catalogue");
    check(!catalogue.length && "There are no entries yet.");
    const fallback = (!needsTwo && catalogue.find((table) => table.tracks[0].text)) || catalogue[0];
    const table = choose("table", catalogue, { fallback, missing: (key) => `This site has no table ${key}.` });
    check();
    const protocols = table.protocols.map((key) => ({ key, title: key }));
    const asked = protocols.length > 1
      ? choose("protocol", protocols, { missing: (key) => `${table.title} has no protocol ${key}.` })
      : withdraw("protocol") ?? protocols[0];
    const a = chooseSide("a", table, {});
    const sides = [a, chooseSide("b", table, { other: a, optional: !needsTwo })].filter((side) => side.entry !== NOBODY);
    check();
    const entered = sides.filter((side) => side.entry !== HUMAN);
    for (const { entry, track } of entered) check(!runIn(track, entry) && `${entry.title} has no result on ${track.title.toLowerCase()}.`);
    check(entered.some(({ track }) => track.gold !== entered[0].track.gold) && "These two inputs have different gold answers, so their scores do not compare.");

    const protocol = entered.length < sides.length ? table.people[asked.key] : asked.key;
    const systems = await Promise.all(sides.map(async ({ entry, track = entered[0]?.track ?? table.tracks[0] }) => {
      const run = runIn(track, entry);
      const path = run ? `${track.key}/scores/${protocol}/${run.key}` : `${table.key}/human/${asked.key}`;
      const [scores, slices] = await Promise.all([need(path), need(`${track.key}/slices`)]);
      const name = run ? run.title + (table.inputs ? ` (${track.title.toLowerCase()})` : "") : "Human";
      return { ...scores, slices: { ...slices, ...scores.slices }, name, run, track };
    }));
    const [first, second] = systems.map((system) => system.values[0]);
    /** A minus B on question i, by the metric that ranks. It is null where one of them has no score. */
    const gap = (i) => (first[i] === null || (second?.[i] ?? null) === null ? null : first[i] - second[i]);
    return { table, protocol, systems, gap, slices: slicesOf(systems) };
  };
})();
