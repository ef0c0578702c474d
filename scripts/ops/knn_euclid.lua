-- For each row of a, the k nearest rows of b.
return require("knn.op")("euclid", {
  aliases = { "knn-euclidean-distance" },
  hard = { "integers", "copies", "offset", "sorted", "constant", "scaled_columns", "extreme_rows", "special" },
})
