"""`run` on 8-bit integers and packed bits."""

import json
import math
import unittest
from random import Random

from kernels import integers
from kernels.knn import SIFT
from running import RunTest, fbin, flat, npy, pack, read_npy, read_vecs, vecs
from support import PROGRAM

DESCRS = {integers.INT8: "|i1", integers.UINT8: "|u1"}


class IntegersTest(RunTest):
    def test_a_result_that_an_fp32_file_would_lose_is_refused(self):
        for row, descr, flag in (([255] * 1001, "|u1", "--uint8"), ([1e100], "<f8", "--fp64")):
            rows = self.save("rows.npy", npy([row], descr))
            done = self.run_op("dot", flag, rows, "-o", "products.fbin", status=None)
            self.assert_refused(done, "products.fbin", "write a .npy")
            self.assertFalse((self.home / "products.fbin").exists())

    def search(self, op, *arguments):
        """The lists of neighbours, and the type of their scores."""
        self.run_op(op, *arguments, "-o", "indices.npy", "--scores", "scores.npy")
        header, scores = read_npy(self.content("scores.npy"))
        lists = zip(scores, self.rows("indices.npy"), strict=True)
        return [list(zip(*pair, strict=True)) for pair in lists], header["descr"]

    def draw(self, kind, dtype, m, n, d):
        a, b = kind(Random(d), dtype.values, m, n, d)
        self.save("a.npy", npy(a, DESCRS[dtype]))
        self.save("b.npy", npy(b, DESCRS[dtype]))
        return a, b

    def test_searches_are_exact(self):
        random = Random(1)
        for op in integers.SCORES:
            for dtype, kind in zip([*DESCRS] * 2, random.sample(integers.KINDS, 4), strict=True):
                a, b = self.draw(kind, dtype, 3, random.randrange(5, 90), random.randrange(1, 70))
                found, _ = self.search(op, "a.npy", "b.npy", f"--{dtype}", "--k", 5, "--batch", 2)
                self.assertEqual(found, [integers.neighbours(op, x, b, 5) for x in a], (op, kind))

    def test_sums_past_int32_are_exact(self):
        (query,), b = self.draw(integers.extremes, integers.UINT8, 1, 5, 70000)
        found, _ = self.search("knn-dot", "a.npy", "b.npy", "--uint8", "--k", 5)
        self.assertEqual(found, [integers.neighbours("knn-dot", query, b, 5)])

    def test_files_of_bytes_are_searched_as_they_lie_and_give_fp32(self):
        rows = [[200, 3], [7, 255], [199, 1]]
        self.save("rows.bvecs", vecs(rows, "|u1"))
        self.save("signed.i8bin", fbin([[-3, 4]], "|i1"))
        found, descr = self.search("knn-euclid", "rows.bvecs", "--k", 1, "--exclude-self")
        self.assertEqual(descr, "<f4")
        self.assertEqual([index for ((_, index),) in found], [2, 0, 0])
        self.assertEqual(pack("<f4", [found[0][0][0]]), pack("<f4", [math.sqrt(5)]))
        for op, arguments, precision in [
            ("knn-dot", ["rows.bvecs"], "uint8"),
            ("knn-cosine", ["signed.i8bin"], "int8"),
            ("knn-dot", ["signed.i8bin", "rows.bvecs"], "fp32"),
            ("knn-dot", ["rows.bvecs", "--math", "ieee"], "fp32"),
            ("dot", ["rows.bvecs"], "fp32"),
        ]:
            self.assertIn(f"x 2 in {precision}", self.run_op(op, *arguments).stderr)

    def test_dot_gives_int32_up_to_the_longest_rows_that_cannot_overflow(self):
        for dtype, value, d in ((integers.INT8, -128, 131071), (integers.UINT8, 255, 33025)):
            self.save("long.npy", npy([[value] * d], DESCRS[dtype]))
            printed = self.run_op("dot", "long.npy", f"--{dtype}", "--format", "csv").stdout
            self.assertEqual(printed.split(), [str(d * value * value)])
            self.save("long.npy", npy([[1] * (d + 1)], DESCRS[dtype]))
            refused = self.run_op("dot", "long.npy", f"--{dtype}", status=None)
            self.assert_refused(refused, "overflow int32", f"at most {d}")
        a, b = self.draw(integers.uniform, integers.INT8, 5, 7, 9)
        self.run_op("dot", "a.npy", "b.npy", "--int8", "-o", "out.npy")
        header, rows = read_npy(self.content("out.npy"))
        self.assertEqual(header["descr"], "<i4")
        self.assertEqual(flat(rows), [integers.dot(x, y) for x in a for y in b])

    def test_a_value_that_the_type_does_not_hold_is_refused(self):
        for value in ("256", "-1", "1.5", "nan"):
            self.save("codes.txt", f"1 2\n3 {value}\n")
            refused = self.run_op("knn-hamming", "codes.txt", status=None)
            self.assert_refused(refused, f"vector 2 holds {value}", "0 to 255")

    def test_other_ops_refuse_integer_types(self):
        refused = self.run_op("euclid", self.save("a.txt", "1 2\n"), "--int8", status=None)
        self.assert_refused(refused, "euclid does not take --int8")
        self.assert_refused(self.autotune("bench", "matrix", "--uint8", status=None), "floating")

    @unittest.skipUnless(SIFT.exists(), "AUTOTUNE_TEST_DATA has no sift")
    def test_sift_gives_its_published_neighbours(self):
        files = SIFT / "query.bvecs", SIFT / "base.bvecs"
        queries, corpus = (read_vecs(file.read_bytes(), "B") for file in files)
        found, _ = self.search("knn-euclid", *files, "--uint8", "--k", 100)
        published = read_vecs((SIFT / "groundtruth.ivecs").read_bytes(), "i")
        for query, own, wanted in zip(queries, found, published, strict=True):
            squares = {i: round(math.dist(query, corpus[i]) ** 2) for i in wanted}
            self.assertEqual([score for score, _ in own], [math.sqrt(squares[i]) for i in wanted])
            untied = {i for i in wanted if squares[i] < squares[wanted[-1]]}
            self.assertLessEqual(untied, {index for _, index in own})


class TuningTest(RunTest):
    program = PROGRAM

    def test_the_checker_passes_a_variant_on_tensor_cores_and_the_cublas_baseline(self):
        self.use_device("sm_80")
        problem = ["--op", "dot", "--uint8", "--shape", "20x30x33", "--family", "mma"]
        rows = json.loads(self.autotune(*problem, "--variants", 1, "--format", "json").stdout)
        errors = {row["family"]: row["error"] for row in rows if row["role"] != "cpu"}
        self.assertEqual(errors, {"mma": 0, "cublas": 0})
