"""`autotune run --op kmeans`."""

import os
import pty
import random
import subprocess
import unittest

from running import RunTest, npy, read_npy, vecs
from shim import has_gpu

WORDS = "ant 0 0\nbee 0 2\ncow 9 9\ndog 9 7\n"


class Kmeans(RunTest):
    def kmeans(self, *arguments, **options):
        return self.run_op("kmeans", *arguments, **options)

    def test_it_lists_each_rows_cluster_and_tells_the_inertia(self):
        init = self.save("init.npy", npy([[1, 1], [0, 0]]))
        result = self.kmeans("--k", 2, self.save("words.txt", WORDS), "--init", init)
        self.assertEqual(result.stdout, "row\tcluster\nant\t1\nbee\t1\ncow\t0\ndog\t0\n")
        self.assertIn("inertia: 4\n", result.stderr)
        self.assertEqual(result.stderr.count("running on the CPU"), 1)

    def test_it_saves_labels_and_centres_of_a_file_of_bytes(self):
        rows = self.save("rows.bvecs", vecs([[0, 0], [200, 9], [0, 1], [201, 9]], "|u1"))
        result = self.kmeans("--k", 2, rows, "-o", "labels.csv", "--centres", "centres.npy")
        self.assertEqual(result.stdout, "")
        centres, labels = self.rows("centres.npy"), self.content("labels.csv").split()
        self.assertEqual([centres[int(it)] for it in labels], [[0, 0.5], [200.5, 9]] * 2)
        self.kmeans("--k", 1, rows, "-o", "labels.npy")
        self.assertIn(b"'shape': (4,)", self.content("labels.npy"))

    def test_centres_that_look_like_a_header_are_reported_or_read_as_data(self):
        rows = self.save("rows.npy", npy([[0, 1], [0.5, 0.5], [9.5, 9.5]]))
        init = self.save("init.csv", "0,1\n0.5,0.5\n9.5,9.5\n")
        self.assertRegex(self.kmeans("--k", 2, rows, "--init", init).stderr, "init.csv.*header")
        self.kmeans("--k", 3, init, "--init", init, "--header", "no")

    def test_a_terminal_gets_a_bar(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        command = [self.program, "run", "--op", "kmeans", "--k", "2", "--iterations", "1"]
        command += [self.save("words.txt", WORDS), "-o", "labels.npy"]
        env = self.env | {"TERM": "xterm"}
        subprocess.run(command, cwd=self.home, env=env, stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096), rb"#\.+\]  50%.*#\] 100%")

    def test_mistakes_are_named_and_replace_no_file(self):
        rows, old = self.save("words.txt", WORDS), self.save("old.npy", "old")
        init = self.save("init.npy", npy([[1, 1]]))
        for message, *arguments in [
            ("give --k CLUSTERS", rows),
            ("has 4 rows, too few for 5 clusters", rows, "--k", 5),
            ("bad --k '0'", rows, "--k", 0),
            ("one file", rows, init, "--k", 1),
            ("give --init 2 centres of 2 values", rows, "--k", 2, "--init", init),
            ("read and then overwritten", rows, "--k", 1, "--init", init, "-o", init),
            ("written twice", rows, "--k", 1, "-o", old),
            ("takes no --scores", rows, "--k", 1, "--scores", "scores.npy"),
            ("takes no --radius", rows, "--k", 1, "--radius", 1),
            ("does not take int8", rows, "--k", 1, "--int8"),
            ("row 1 (from 0)", self.save("nan.npy", npy([[0], [float("nan")]])), "--k", 1),
        ]:
            with self.subTest(message):
                self.assert_refused(self.kmeans(*arguments, "--centres", old, status=None), message)
                self.assertEqual(self.content(old), b"old")
        self.assert_refused(self.run_op("dot", rows, "--seed", 1, status=None), "--op kmeans")
        self.assert_refused(self.autotune("export", "--op", "kmeans", status=None), "knn-euclid")

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_rows_that_do_not_fit_on_the_device_give_the_same_bits(self):
        self.use_device()
        draw = random.Random(0).gauss
        rows = [[draw(0, 1) for _ in range(16)] for _ in range(9000)]
        self.save("rows.npy", npy(rows, "<f8"))
        results = []
        for limit in ("8G", "1M"):
            flags = ["--k", 3, "--iterations", 2, "--max-memory", limit, "--centres", "centres.npy"]
            result = self.kmeans("rows.npy", *flags)
            self.assertEqual("each pass streams them" in result.stderr, limit == "1M")
            results.append((result.stdout, read_npy(self.content("centres.npy"))))
        self.assertEqual(*results)
