-- For each row of a, the k rows of b that have the largest dot products with it.
return require("knn.op")("dot", {
  hard = { "integers", "copies", "offset", "sorted", "constant", "opposed_columns", "scaled_rows", "special" },
})
