// The paired test of spokenqa_metrics, for pairs that a reader chooses. A browser test holds the two equal.
"use strict";

spokenqa.difference = (() => {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const squares = (values) => sum(values.map((value) => value * value));

  /** The two-sided p-value of Student's t = √freedom · tan(angle). */
  function beyond(angle, freedom) {
    const [sine, cosine] = [Math.sin(angle), Math.cos(angle)];
    let series = 1;
    for (let k = freedom - 2; k > 1; k -= 2) series = 1 + (series * cosine ** 2 * (k - 1)) / k;
    return 1 - (freedom % 2 ? (2 / Math.PI) * (angle + (freedom > 1 ? sine * cosine * series : 0)) : sine * series);
  }

  function critical(freedom) {
    let angle = 0;
    for (let step = Math.PI / 4; step > 1e-12; step /= 2) if (beyond(angle + step, freedom) > 0.05) angle += step;
    return Math.sqrt(freedom) * Math.tan(angle);
  }

  /** The mean of per-question gaps. With six groups or more, also its 95% interval and p-value. */
  return (gaps, groupOf) => {
    const [size, mean, groups] = [gaps.length, sum(gaps) / gaps.length, new Map()];
    const centred = gaps.map((gap) => gap - mean);
    centred.forEach((gap, i) => (groups.get(groupOf[i]) ?? groups.set(groupOf[i], []).get(groupOf[i])).push(gap));
    if (groups.size < 6) return { mean };
    const members = [...groups.values()];
    const leftOut = members.map((group) => sum(group) / (size - group.length));
    const centre = sum(leftOut) / groups.size;
    const byGroup = squares(leftOut.map((value) => value - centre)) * (1 - 1 / groups.size);
    const error = Math.sqrt(Math.max(byGroup, squares(centred) / (size * (size - 1))) + 2 * (100 / size) ** 2);
    const freedom = Math.min(Math.max(1, Math.floor(size ** 2 / squares(members.map((group) => group.length)) - 0.5)), 1000);
    const margin = critical(freedom) * error;
    const p = Math.max(beyond(Math.atan(Math.abs(mean) / error / Math.sqrt(freedom)), freedom), 2 ** (1 - groups.size), 1e-12);
    return { mean, low: Math.max(mean - margin, -100), high: Math.min(mean + margin, 100), p };
  };
})();
