// Looks up any pair of teams in the JSON download, since a large matrix has no room for numbers.
let report;

for (const form of document.querySelectorAll("form.pair")) {
  const { first, second, verdict } = form.elements;
  const answer = async () => {
    report ??= unpacked(document.querySelector('[data-file$=".json"]')).json();
    const p = (await report).p_values[form.dataset.contest][first.selectedIndex][second.selectedIndex];
    const better = first.options[Math.min(first.selectedIndex, second.selectedIndex)].value;
    if (p === null) {
      verdict.value = "Not tested: too few resamples have a value.";
    } else {
      const finding = p < Number(form.dataset.alpha) ? `${better} is better` : "No significant difference";
      verdict.value = `${finding} (p ${p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}`}).`;
    }
  };
  form.addEventListener("change", answer);
  answer();
}
