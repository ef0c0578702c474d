-- For each row of a, the k rows of b at the least angles to it.
return require("knn.op")("cosine", {
  hard = { "integers", "copies", "offset", "sorted", "constant", "scaled_columns", "extreme_rows", "special" },
})
