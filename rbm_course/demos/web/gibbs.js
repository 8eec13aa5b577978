// The two conditionals and sampling. A model has weights[hidden][visible] and, perhaps, biases.
const logistic = (x) => 1 / (1 + Math.exp(-x));

function hiddenProbabilities({ weights, hiddenBias = [] }, visible) {
  return weights.map((row, j) => {
    let total = hiddenBias[j] ?? 0;
    for (let i = 0; i < row.length; i++) total += row[i] * visible[i];
    return logistic(total);
  });
}

function visibleProbabilities({ weights, visibleBias = [] }, hidden) {
  const totals = weights[0].map((_, i) => visibleBias[i] ?? 0);
  weights.forEach((row, j) => {
    if (hidden[j]) for (let i = 0; i < row.length; i++) totals[i] += row[i] * hidden[j];
  });
  return totals.map(logistic);
}

const sample = (probabilities) => probabilities.map((p) => Number(p > Math.random()));
