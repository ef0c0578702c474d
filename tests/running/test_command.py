"""Queries, output files and flags."""

import os
import resource
import signal
import subprocess
import time

from running import RunTest, npy, read_vecs
from support import ROOT

WORDS = "king 0 0\nqueen 3 4\npawn 30 40\nrex 0 0\n"


class ListingTest(RunTest):
    def listed(self, *flags, content=WORDS):
        printed = self.run_op("knn-euclid", self.save("a.txt", content), *flags).stdout
        header, *rows = (line.split("\t") for line in printed.splitlines())
        self.assertEqual(header, ["query", "rank", "neighbour", "score"])
        return [" ".join(row) for row in rows]

    def test_queries_by_word_or_by_row(self):
        listed = self.listed("--k", 2, "--query", "pawn", "--query", "rex")
        self.assertEqual(
            listed, ["pawn 1 pawn 0", "pawn 2 queen 45", "rex 1 king 0", "rex 2 rex 0"]
        )
        self.assertEqual(self.listed("--query", 1, content="0.5\n2\n"), ["1 1 1 0", "1 2 0 1.5"])

    def test_exclude_self_drops_the_row_itself_and_not_its_copy(self):
        self.assertEqual(
            self.listed("--k", 1, "--exclude-self", "--query", "rex"), ["rex 1 king 0"]
        )
        listed = self.listed("--k", 1, "--exclude-self", content="7\n7\n7\n7\n")
        self.assertEqual(listed, ["0 1 1 0", "1 1 0 0", "2 1 0 0", "3 1 0 0"])

    def test_it_says_that_it_used_the_cpu(self):
        self.save("a.txt", WORDS)
        self.assertIn("on the CPU", self.run_op("dot", "a.txt", "--tune", "1s").stderr)
        self.assertIn("passing over --family", self.run_op("dot", "a.txt", "--family", "x").stderr)
        self.assertIn("no NVIDIA", self.run_op("dot", "a.txt", "--require-gpu", status=1).stderr)
        self.assertFalse(self.database.exists())

    def test_an_op_that_lacks_fp32_gets_its_files_precision(self):
        example = (ROOT / "examples/softmax.lua").read_text()
        self.save("half.lua", example.replace('"fp16", "bf16", "fp32"', '"fp16"'))
        self.save("softmax.cuh", (ROOT / "examples/softmax.cuh").read_text())
        self.save("a.npy", npy([[1, 2]], "<f2"))
        said = self.run_op("softmax", "--op-file", "half.lua", "a.npy", status=1).stderr
        self.assertRegex(said, "1 x 2 in fp16\n.*as a kernel only")

    def test_bad_flags(self):
        self.save("a.txt", WORDS)
        self.save("a.csv", "1,2\n")
        for line, part in [
            ("knn-dot a.txt --query kign", "did you mean 'king'"),
            ("knn-dot a.csv --query 1", "from 0 to 0"),
            ("knn-dot a.csv a.txt --exclude-self", "--exclude-self"),
            ("knn-dot a.csv --labels words.txt", "no words"),
            ("knn-dot a.txt -o out.fvecs", ".ivecs"),
            ("knn-dot a.txt -o out.npy --scores out.npy", "twice"),
            ("knn-dot a.txt -o out.csv --labels ./out.csv", "twice"),
            ("knn-dot a.txt --labels -", "standard output"),
            ("knn-dot a.txt -o - --labels -", "standard output"),
            ("dot a.txt -o out.ivecs", ".fvecs"),
            ("dot a.csv -o ./a.csv", "overwritten"),
            ("dot a.txt --scores out.npy", "--scores"),
            ("dot a.txt --shape 1x1x1", "--shape"),
            ("dot a.txt --max-memory lots", "512M"),
            ("dot a.txt --max-memory 16", "bytes"),
            ("topk a.txt a.csv", "one file"),
        ]:
            with self.subTest(line):
                self.assert_refused(self.run_op(*line.split(), status=None), part)
        self.assertEqual(sorted(path.name for path in self.home.glob("*.*")), ["a.csv", "a.txt"])


class OutputTest(RunTest):
    def test_indices_and_scores_in_each_format(self):
        search = (
            "knn-euclid",
            self.save("a.csv", "0.1\n2.5\n"),
            self.save("b.csv", "0\n"),
            "--k",
            2,
        )
        self.run_op(*search, "-o", "i.csv", "--scores", "s.tsv")
        self.assertEqual(self.content("i.csv"), b"0,-1\n0,-1\n")
        self.assertEqual(self.content("s.tsv"), b"0.1\tnan\n2.5\tnan\n")
        self.run_op(*search, "-o", "i.ivecs", "--scores", "s.fvecs")
        self.assertEqual(read_vecs(self.content("i.ivecs"), "i"), [[0, -1], [0, -1]])
        self.assertEqual(read_vecs(self.content("s.fvecs"), "f")[1][0], 2.5)

    def test_the_words_may_have_standard_output_to_themselves(self):
        words = self.save("a.txt", "king 1 2\nqueen 3 4\n")
        result = self.run_op("dot", words, "-o", "out.csv", "--labels", "-")
        self.assertEqual(result.stdout, "king\nqueen\n")
        self.assertEqual(self.content("out.csv"), b"5,11\n11,25\n")

    def test_a_file_that_is_replaced_keeps_its_permissions(self):
        out = self.home / self.save("out.csv", "old")
        out.chmod(0o600)
        self.run_op("dot", self.save("a.csv", "3\n"), "-o", out)
        self.assertEqual((out.read_text(), out.stat().st_mode & 0o777), ("9\n", 0o600))

    def test_a_result_too_large_for_fp16_names_the_remedy(self):
        self.save("a.npy", npy([[300], [1]], "<f2"))
        result = self.run_op("dot", "a.npy")
        self.assertEqual(result.stdout, "inf\t300\n300\t1\n")
        self.assertIn("--out-dtype fp32", result.stderr)
        result = self.run_op("dot", "a.npy", "--out-dtype", "fp32")
        self.assertEqual(result.stdout, "90000\t300\n300\t1\n")
        self.assertNotIn("infinite", result.stderr)

    def start(self, rows, **options):
        self.save("out.csv", "old")
        command = [self.program, "run", "--op", "dot", self.save("a.csv", "1.5\n" * rows)]
        return subprocess.Popen(
            [*command, "-o", "out.csv"],
            cwd=self.home,
            env=self.env,
            stderr=subprocess.PIPE,
            **options,
        )

    def assert_nothing_changed(self, process, status):
        message = process.communicate()[1]
        self.assertEqual(process.returncode, status, message)
        self.assertEqual([path.read_text() for path in self.home.glob("out*")], ["old"])

    def test_a_failed_write_leaves_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.assert_nothing_changed(self.start(200, preexec_fn=limit), 1)

    def test_a_draft_that_a_killed_run_left_is_no_obstacle(self):
        def leave_draft():
            self.save(f"out.csv.{os.getpid()}.part", "half")

        process = self.start(1, preexec_fn=leave_draft)
        self.assertIn(b"Wrote", process.communicate()[1])
        self.assertEqual([path.read_text() for path in self.home.glob("out*")], ["2.25\n"])

    def test_an_interrupt_leaves_the_old_file(self):
        process = self.start(8000)
        while process.poll() is None and not list(self.home.glob("out.csv.*")):
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        self.assert_nothing_changed(process, 130)

    def test_more_than_the_disk_holds_is_refused_at_once(self):
        self.save("a.npy", npy([[0]], shape=(40_000_000, 1))[:-4])
        os.truncate(self.home / "a.npy", 128 + 160_000_000)
        self.assert_refused(
            self.run_op("dot", "a.npy", "-o", "out.npy", status=2), "6400000000000000"
        )

    def test_a_link_is_written_through(self):
        (self.home / "link.csv").symlink_to(self.save("real.csv", "old"))
        self.run_op("add", self.save("a.csv", "1,2\n"), "-o", "link.csv")
        self.assertEqual(self.content("real.csv"), b"2,4\n")
