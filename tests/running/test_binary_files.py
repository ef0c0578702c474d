"""Each binary format gives its values, and a damaged file is refused with its name and place."""

import gzip
import struct

from running import RunTest, fbin, flat, npy, npy_bytes, pack, read_npy, safetensors, vecs, word2vec

ROWS = [[1, 2, 3], [40, 50, 120]]
SIGNED = [[1, -2, 3], [-40, 50, -120]]


class NpyTest(RunTest):
    def test_versions_orders_and_types_give_the_same_values(self):
        types = ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "|i1", ">i2", "<i4", ">i8"]
        for number, descr in enumerate(types):
            with self.subTest(descr):
                content = npy(SIGNED, descr, 1 + number % 3, fortran=number % 4 < 2)
                self.assertEqual(self.read("a.npy", content), SIGNED)
        for descr in ("|u1", ">u2", "<u4", "<u8"):
            self.assertEqual(self.read("a.npy", npy([[255, 0]], descr)), [[255, 0]])

    def test_python_2_shapes_and_one_dimension(self):
        self.assertEqual(self.read("a.npy", npy(ROWS, shape="(2L, 3L)")), ROWS)
        self.assertEqual(self.read("a.npy", npy(ROWS, shape="(6,)")), [flat(ROWS)])
        self.assertEqual(read_npy(self.content("doubled.npy"))[0]["shape"], (6,))

    def test_precision_follows_the_file_unless_a_flag_names_one(self):
        cases = [("<f2", [], "<f2"), (">f8", [], "<f8"), ("<i8", [], "<f4")]
        for descr, flags, expected in [*cases, ("<f8", ["--fp16"], "<f2")]:
            self.read("a.npy", npy(ROWS, descr), *flags)
            self.assertEqual(read_npy(self.content("doubled.npy"))[0]["descr"], expected)

    def test_text_beside_fp64_keeps_all_its_digits(self):
        files = self.save("a.csv", "0.1\n"), self.save("b.npy", npy([[0]], "<f8"))
        self.run_op("add", *files, "-o", "out.npy")
        self.assertEqual(self.rows("out.npy"), [[0.1]])

    def test_what_is_not_a_matrix_of_numbers_is_refused(self):
        header = "{'descr': %s, 'fortran_order': False, 'shape': %s, }"
        for descr, shape, cause in [
            ("'|O'", "(2,)", "Python objects"),
            ("'<c8'", "(2,)", "not plain numbers"),
            ("[('x', '<f4')]", "(2,)", "not plain numbers"),
            ("'<f4'", "(1, 2, 2)", "3 dimensions"),
            ("'<f4'", "(0, 3)", "no vectors"),
            ("'<f4'", "(-1, 3)", "header"),
        ]:
            self.assert_unreadable("a.npy", npy_bytes(header % (descr, shape), bytes(16)), cause)


class OtherFormatsTest(RunTest):
    def test_each_format_gzipped_or_not_whole_or_in_part(self):
        files = {
            "a.npy": npy(ROWS),
            "fortran.npy": npy(ROWS, fortran=True),
            "a.fvecs": vecs(ROWS),
            "a.bvecs": vecs(ROWS, "|u1"),
            "a.ivecs": vecs(ROWS, "<i4"),
            "a.fbin": fbin(ROWS),
            "a.u8bin": fbin(ROWS, "|u1"),
            "a.i8bin": fbin(ROWS, "|i1"),
            "a.bin": word2vec([b"x", b"y"], ROWS),
            "a.safetensors": safetensors(w=("F32", [2, 3], pack("<f4", flat(ROWS)))),
            "a.csv": b"1,2,3\n40,50,120\n",
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.read(name, content), ROWS)
                self.assertEqual(self.read(name + ".gz", gzip.compress(content)), ROWS)
                self.assertEqual(self.read(name, content, "--max-rows", 1), ROWS[:1])
                self.assert_unreadable(name, content[:-5])

    def test_word2vec_with_or_without_a_newline_after_each_row(self):
        words = [b"caf\xe9", b"1984"]
        rows = [[struct.unpack("<f", b"\n \n?")[0], 0.5], [struct.unpack("<f", b"\n\n\n=")[0], -1]]
        for ending in (b"", b"\n"):
            self.assertEqual(self.read_words("a.bin", word2vec(words, rows, ending)), (words, rows))

    def test_a_tensor_is_the_only_matrix_or_is_named(self):
        brain = b"".join(pack("<f4", [value])[2:] for value in flat(SIGNED))
        tensors = {"bias": ("I8", [3], b"\1\2\xff"), "weight": ("BF16", [2, 3], brain)}
        self.assertEqual(self.read("a.safetensors", safetensors(**tensors)), SIGNED)
        both = safetensors(**tensors, other=("F16", [1, 1], pack("<f2", [7])))
        self.assert_unreadable("a.safetensors", both, "bias, weight, other", "--tensor")
        self.assertEqual(self.read("a.safetensors", both, "--tensor", "other"), [[7]])
        self.assertEqual(self.read("a.safetensors", both, "--tensor", "bias"), [[1, 2, -1]])


class DamageTest(RunTest):
    def test_a_header_that_claims_too_much_allocates_nothing_for_it(self):
        self.env["ASAN_OPTIONS"] = "max_allocation_size_mb=16"
        files = {
            "a.npy": npy(ROWS, shape=(2_000_000_000, 1_000_000)),
            "a.fbin": struct.pack("<II", 2**32 - 1, 2**32 - 1) + bytes(64),
            "a.fvecs": struct.pack("<i", 2**31 - 1) + bytes(64),
            "a.bin": b"2000000000 1000000\nword " + bytes(64),
            "a.safetensors": struct.pack("<Q", 90_000_000) + b"{}",
        }
        for name, content in files.items():
            self.assert_unreadable(name, content, "cut short", "byte")
            self.assert_unreadable(name + ".gz", gzip.compress(content), "cut short", "byte")

    def test_ragged_empty_overlong_and_missing_files(self):
        self.assert_unreadable("a.fvecs", vecs([[1, 2], [3, 4, 5]]), "vector 2, at byte 12")
        self.assert_unreadable("a.u8bin", fbin(ROWS), "goes on at byte 14")
        self.assert_unreadable("a.npy", b"", "no vectors")
        self.assert_unreadable("a.dat", vecs(ROWS), "extension")
        self.assert_unreadable("a.npy.gz", gzip.compress(npy(ROWS))[:-4], "gzip", "cut short")
        self.assert_refused(self.run_op("dot", "none.npy", status=2), "none.npy", "No such file")
        self.assert_refused(self.run_op("dot", ".", status=2), "Is a directory")

    def test_dimensions_that_differ_between_files(self):
        files = self.save("a.npy", npy(ROWS)), self.save("b.csv", "1,2\n")
        for op in ("euclid", "knn-dot", "gemm", "add"):
            self.assert_refused(self.run_op(op, *files, status=2), *files, "2 x 3", "1 x 2")

    def test_a_value_too_large_names_the_precision_that_holds_it(self):
        self.save("a.npy", npy([[1, 65519], [65520, 0]]))
        self.assert_refused(self.run_op("dot", "a.npy", "--fp16", status=2), "vector 2", "--fp32")
        self.assert_unreadable("a.csv", "1e39\n", "--fp64")
