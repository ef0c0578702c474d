"""Numbers are left out, and what may not be data is taken as data, only with a notice that names a
flag; and that flag gives the other reading."""

import csv
import io
import math
import random
import struct

from running import RunTest, npy, word2vec

PAIRS = [[0.5, 0.25], [0.125, 0.75], [0.375, 0.625]]
BODY = "0.5,0.25\n0.125,0.75\n0.375,0.625\n"


def beside(before, after=("", "", "")):
    return "".join(
        f"{x}{line}{y}\n" for x, line, y in zip(before, BODY.split(), after, strict=True)
    )


class WarningTest(RunTest):
    def check(self, content, expected, flag, *flags, name="a.csv"):
        """`flag` is what a notice must name, or None where there must be no notice."""
        with self.subTest(content=content, flags=flags):
            said = self.run_op("add", self.save(name, content), "-o", "out.npy", *flags).stderr
            self.assertEqual([[x / 2 for x in row] for row in self.rows("out.npy")], expected)
            notices = [line for line in said.splitlines() if line.startswith(name)][1:]
            if flag:
                self.assertIn(flag, "".join(notices))
            else:
                self.assertEqual(notices, [])

    def test_plain_files_get_no_notice(self):
        for content in (BODY, "x,y\n" + BODY, ",0,1\n" + beside(["0,", "1,", "2,"])):
            self.check(content, PAIRS, None)
        self.check(" 0 1\n" + beside(["a ", "b ", "c "]).replace(",", " "), PAIRS, None)
        self.check("the 0.5 0.25\n2010 0.125 0.75\nof 0.375 0.625\n", PAIRS, None)
        self.check("17,200,3\n9,8,77\n", [[17, 200, 3], [9, 8, 77]], None)
        self.check("id\n17\n9\n", [[17], [9]], None)

    def test_a_first_row_of_numbers(self):
        labelled = beside(["", "", ""], [",cat", ",dog", ",emu"])
        for content in ("0,1,label\n" + labelled, "0,1,kind\n" + labelled, "0,1\n" + BODY):
            self.check(content, PAIRS, "--header no")
        self.check("text,0,1\n" + beside(["a,", "b,", "c,"]), PAIRS, "--header no")
        self.check("0 1\n" + BODY.replace(",", " "), PAIRS, "--header no")
        whole = [[17, 200, 3, 45], [9, 8, 77, 6]]
        counted = "0,1,2,3\n17,200,3,45\n9,8,77,6\n"
        self.check(counted, whole, "--header no")
        self.check(counted, [[0, 1, 2, 3], *whole], None, "--header", "no")
        self.check("2019,2020\n" + BODY, [[2019, 2020], *PAIRS], "--header yes")
        self.check("2019,2020\n" + BODY, PAIRS, None, "--header", "yes")
        self.check("0\n0.5\n", [[0], [0.5]], "--header yes")
        self.check("x\n3\n0.5\n", [[3], [0.5]], None, "--header", "yes")

    def test_a_column_of_ids(self):
        ids = beside(["17,", "4,", "250,"])
        with_ids = [[n, *row] for n, row in zip((17, 4, 250), PAIRS, strict=True)]
        for content in (ids, ids.replace(",", " "), "user_id,x,y\n" + ids, "doc,e0,e1\n" + ids):
            self.check(content, PAIRS, "--label-column none")
            self.assertEqual(self.read_words("a.csv", content)[0], [b"17", b"4", b"250"])
            self.check(content, with_ids, None, "--label-column", "none")
            self.check(content, PAIRS, None, "--label-column", "1")
        self.check("age,height,weight\n" + ids, with_ids, "--label-column 1")

    def test_a_column_of_classes_or_scores(self):
        for heading, cells in (("", [1, 0, 1]), ("e0,e1,score\n", [0.5, 1.5, 2.5])):
            content = heading + beside(["", "", ""], [f",{cell}" for cell in cells])
            rows = [[*row, cell] for row, cell in zip(PAIRS, cells, strict=True)]
            self.check(content, rows, "--label-column 3")
            self.check(content, PAIRS, None, "--columns", "1-2")
        for columns in ("0-1", "2-1", "x", "1-9"):
            self.assert_refused(
                self.run_op("add", "a.csv", "--columns", columns, status=2), "--columns"
            )

    def test_a_number_in_a_column_that_is_left_out_however_late_it_comes(self):
        self.check("a,0.5,?\n" * 150 + "b,0.5,0.7\n", [[0.5]] * 151, "column 3")
        self.check(beside(["a=0.1,", "b=0.2,", "c=0.3,"]), PAIRS, "column 1")
        self.check(',Score,v\n0,5,"[0.5, 0.25]"\n', PAIRS[:1], "column 2")

    def test_na_is_nan(self):
        rows = self.read("a.csv", '"","V1","V2"\n"a",0.5,NA\n"b",1,NA\n"NA",2,0.75\n')
        self.assertEqual([math.isnan(row[1]) for row in rows], [True, True, False])

    def test_a_point_that_may_mark_thousands(self):
        content = "a;b\n5;1.250\n12.000;25\n"
        self.check(content, [[5, 1.25], [12, 25]], "--decimal-comma")
        self.check(content, [[5, 1250], [12000, 25]], None, "--decimal-comma")
        self.check("1.234.567,5;2\n", [[1234567.5, 2]], None, "--decimal-comma")

    def test_a_last_row_that_may_sum_up_the_others(self):
        self.check(beside(["a,", "b,", "Mean,"]), PAIRS, "--max-rows 2")

    def test_whole_numbers_that_the_precision_rounds(self):
        rows = [[2**24, 2**24 + 1]]
        for name, content in (("a.npy", npy(rows, "<i4")), ("a.csv", "16777216,16777217\n")):
            self.check(content, [[2**24] * 2], "--fp64", name=name)
            self.check(content, rows, None, "--fp64", name=name)
        self.check(npy([[2**53 + 1]], "<i8"), [[2**53]], "rounded", "--fp64", name="a.npy")

    def test_words_with_spaces(self):
        blank = "2 2\na 1.5 2.5\n  3.5 4.5\n"
        self.assertEqual(self.read_words("a.vec", blank), ([b"a", b" "], [[1.5, 2.5], [3.5, 4.5]]))
        generator = random.Random(3)
        for words in ([b"a", b"new york", b"c"], [b"a b c", b"route 66", b"rio de janeiro"]):
            for ending in (b"\n", b""):
                rows = [[generator.gauss(0, 1) for _ in range(20)] for _ in words]
                rows = [list(struct.unpack("20f", struct.pack("20f", *row))) for row in rows]
                content = word2vec(words, rows, ending)
                self.assertEqual(self.read_words("a.bin", content), (words, rows))
                self.check(content, rows, "--labels", name="a.bin")

    def test_a_quoted_cell_may_have_any_number_of_lines(self):
        self.check('text,a,b\n"' + "line\n" * 400 + '",0.5,0.25\nb,0.125,0.75\n', PAIRS[:2], None)

    def test_random_tables_are_read_right_or_with_a_flag_named(self):
        generator = random.Random(11)
        for _ in range(120):
            count, width = generator.randint(2, 12), generator.randint(2, 6)
            scale = generator.choice([1, 64])
            rows = [
                [generator.randint(-999, 999) / scale for _ in range(width)] for _ in range(count)
            ]
            cells = [[f"{value:.10g}" for value in row] for row in rows]
            headings = generator.choice([list(range(width)), [f"e{i}" for i in range(width)]])
            extras = {
                "item_id": generator.sample(range(9999), count),
                "text": [f"word{n}" for n in range(count)],
                "target": [generator.randrange(3) for _ in range(count)],
            }
            for heading in generator.sample(sorted(extras), generator.randrange(3)):
                at = generator.choice([0, len(headings)])
                headings.insert(at, heading)
                for row, extra in zip(cells, extras[heading], strict=True):
                    row.insert(at, extra)
            saved = io.StringIO()
            csv.writer(saved, delimiter=generator.choice(",;\t ")).writerows([headings, *cells])
            result = self.run_op(
                "add", self.save("a.csv", saved.getvalue()), "-o", "o.npy", status=None
            )
            doubled = [[2 * value for value in row] for row in rows]
            with self.subTest(saved.getvalue()):
                self.assertIn(result.returncode, (0, 2))
                if result.returncode or self.rows("o.npy") != doubled:
                    self.assertRegex(result.stderr, "--header|--label-column|--dimensions")
