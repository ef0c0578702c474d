-- out[i][j] = |a[i] - b[j]|
return require("pairwise")(require("epilogues.distance")("euclid"), {
  name = "euclid",
  aliases = { "euclidean-distance" },
  reference = "reference/distance.cuh",
  hard = { "integers", "copies", "offset", "constant", "scaled_columns", "extreme_rows", "special" },
})
