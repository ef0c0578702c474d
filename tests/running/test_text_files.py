"""Word vectors and tables, as programs, people and spreadsheets write them."""

import csv
import gzip
import io
import json

from running import RunTest

ROWS = [[0.5, -1.25, 3], [2, 0.125, -7.5], [1500, 4, 0.25]]
WORDS = [b"king", b"queen", b"pawn"]
PLAIN = "0.5,-1.25,3\n2,0.125,-7.5\n1.5e3,4,.25\n"
LABELLED = "king,0.5,-1.25,3\nqueen,2,0.125,-7.5\npawn,1500,4,0.25\n"
EUROPEAN = LABELLED.replace(",", ";").replace(".", ",")


def spaced(words, ending=b"\n"):
    lines = (
        b" ".join([word, *(b"%g" % value for value in row)])
        for word, row in zip(words, ROWS, strict=False)
    )
    return b"".join(line + ending for line in lines)


def each_line(table, pattern, first=0):
    return "".join(pattern.format(line, n) for n, line in enumerate(table.splitlines(), first))


class WordsTest(RunTest):
    def test_a_header_trailing_spaces_and_words_kept_as_bytes(self):
        for words in (
            [b"the", b"the", b"caf\xe9"],
            [b"1", b"2", b"3"],
            [b"#", b'"', b"a\xc2\xa0b"],
        ):
            self.assertEqual(
                self.read_words("a.vec", b"3 3\n" + spaced(words, b" \n")), (words, ROWS)
            )

    def test_the_last_fields_are_the_vector(self):
        for words in (
            [b". . .", b"at name@example.com", b","],
            [b"2010", b"the", b"nan"],
            [b"route 66", b"of", b"1,000"],
        ):
            self.assertEqual(self.read_words("glove.txt", spaced(words)), (words, ROWS))

    def test_a_long_row_with_no_majority_against_it_needs_the_flag(self):
        content = spaced([b"of", b"route 66"])
        self.assert_unreadable("a.txt", content, "a.txt:2", "--dimensions")
        self.assertEqual(self.read("a.txt", content, "--dimensions", 3), ROWS[:2])

    def test_numbers_alone(self):
        self.assertEqual(self.read("a.txt", "# x y z\n" + PLAIN.replace(",", "  ")), ROWS)
        self.assertEqual(self.read("a.txt", "2 1\n3 4\n5 6\n"), [[2, 1], [3, 4], [5, 6]])
        self.assertEqual(self.run_op("add", "-", stdin="1\n2.5").stdout, "2\n5\n")

    def test_faults_name_their_line(self):
        good = spaced(WORDS)
        self.assert_unreadable("a.txt", good + b"rook 1 2\n", "a.txt:4", "3 values")
        self.assert_unreadable("a.txt", good + b"rook 1 x 2\n", "a.txt:4", "'x'")
        self.assert_unreadable("a.txt", "1.5 2 3\nx 5 6\n7.5 8 9\n", "a.txt:2", "'x'")
        self.assert_unreadable("a.vec", b"4000000000 3\n" + good, "claims 4000000000")
        self.assert_unreadable("a.vec", b"3 2\n" + good, "a.vec:2", "claims 2")
        self.assert_unreadable("a.vec", "3 3\n", "no vectors")

    def test_rows_past_max_rows_are_not_read(self):
        content = b"9 3\n" + spaced(WORDS) + b"rook 1"
        self.assertEqual(self.read("a.vec", content, "--max-rows", 3), ROWS)

    def test_a_line_past_the_limit(self):
        self.assert_unreadable("a.txt.gz", gzip.compress(b"1" * (65 << 20), 1), ":1:", "64 MiB")


class TablesTest(RunTest):
    def test_a_comment_is_passed_over_even_if_it_could_be_a_row(self):
        table = LABELLED.replace("queen", "# note,1,2,3\nqueen")
        self.assertEqual(self.read_words("noted.csv", table), (WORDS, ROWS))

    def test_a_json_document_is_known_behind_a_byte_order_mark(self):
        self.assert_unreadable("rows.json", "\ufeff[[1.5,2],[3,4]]", "a JSON document")

    def test_too_many_dimensions_are_blamed_on_the_flag(self):
        rows = self.save("rows.txt", "0.5 0.25\n1.5 2.5\n")
        self.assert_refused(self.run_op("add", rows, "--dimensions", 2, status=None), "lower it")

    def test_dressing_that_changes_nothing(self):
        forms = {
            "plain": PLAIN,
            "header": "x,y,z\n" + PLAIN,
            "mark and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
            "CR": PLAIN.replace("\n", "\r"),
            "UTF-16 tabs": PLAIN.replace(",", "\t").encode("utf-16"),
            "declared": "sep=|\n" + PLAIN.replace(",", "|"),
            "titles and blanks": "Export of 2024\n\nx,y,z\n" + PLAIN.replace("\n", "\n,,\n\n"),
            "padding": each_line(PLAIN.replace(",", " , "), "{},\n"),
            "quotes": each_line(PLAIN.replace(",", '","'), '"{}"\n'),
            "quoted commas": each_line(
                PLAIN.replace(",", '"|"').replace(".", ","), '"{}"\n'
            ).replace("|", ","),
            "pandas": ",0,1,2\n" + each_line(PLAIN, "{1},{0}\n"),
            "named index": "id,x,y,z\n" + each_line(PLAIN, "{1},{0}\n", 70),
            "R": '"x","y","z"\n' + each_line(PLAIN, '"{1}",{0}\n', 1),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.read("a.csv", content), ROWS)

    def test_labels_wherever_they_are(self):
        last = "".join(
            f"{line},{word.decode()}\n" for line, word in zip(PLAIN.split(), WORDS, strict=True)
        )
        indexed = ",word,x,y,z\n" + each_line(LABELLED, "{1},{0}\n")
        for content in (LABELLED, "word,0,1,2\n" + LABELLED, EUROPEAN, last, indexed):
            self.assertEqual(self.read_words("a.csv", content), (WORDS, ROWS))

    def test_what_is_ambiguous_names_the_flag_that_settles_it(self):
        indexed, counted = each_line(PLAIN, "{1},{0}\n"), "0,1,2\n" + PLAIN
        with_index = [[number, *row] for number, row in enumerate(ROWS)]
        for content, flags, expected in [
            (indexed, ["--label-column", "1"], ROWS),
            (indexed, ["--label-column", "none"], with_index),
            (counted, ["--header", "yes"], ROWS),
            (counted, ["--header", "no"], [[0, 1, 2], *ROWS]),
            ("1,125\t2,500\n", ["--decimal-comma"], [[1.125, 2.5]]),
            ("Year,2024\n" + PLAIN, ["--skip-lines", "1"], ROWS),
            (LABELLED + "Total,1,2,3\n", ["--max-rows", "3"], ROWS),
        ]:
            with self.subTest(flags):
                self.assert_unreadable("a.csv", content, flags[0])
                self.assertEqual(self.read("a.csv", content, *flags), expected)

    def test_faults_name_their_line(self):
        for content, *parts in [
            (PLAIN + "1,2\n", "a.csv:4", "3 fields"),
            (PLAIN + "1,2,3,4\n", "a.csv:4", "3 fields"),
            (PLAIN + "1,,3\n", "a.csv:4", "column 2", "nan"),
            ("1,n/a,3\n" + PLAIN, "a.csv:1", "'n/a'"),
            (PLAIN + '1,"2,3\n', "a.csv:4", "quote"),
            (EUROPEAN + "rook;1.500;2;3\n", "a.csv:4", "decimal commas"),
            ("0,5;1 200\n0,7;3 400\n", "a.csv:1", "'1 200'"),
            (PLAIN + "1,2,3\r4,5,6\n", "a.csv:4", "line ending"),
            ("x,y,z\n", "no vectors"),
        ]:
            self.assert_unreadable("a.csv", content, *parts)

    def test_a_word_stays_text(self):
        words = ["=1+1", "a,b", "<b>", "*/", 'say "a"\tthen\nb', "#tag"]
        table = io.StringIO()
        csv.writer(table).writerows([word, 10.5 * n] for n, word in enumerate(words))
        search = ("knn-euclid", self.save("a.csv", table.getvalue()), "--k", 1)

        rows = json.loads(self.run_op(*search, "--format", "json").stdout)
        self.assertEqual([row["neighbour"] for row in rows], words)
        listed = self.run_op(*search, "--format", "csv", "--labels", "words.csv").stdout
        guarded = ["'=1+1", *words[1:]]
        self.assertEqual([row["query"] for row in csv.DictReader(io.StringIO(listed))], guarded)
        saved = csv.reader(io.StringIO(self.content("words.csv").decode()))
        self.assertEqual([word for (word,) in saved], guarded)
        lines = self.run_op(*search).stdout.splitlines()
        self.assertEqual([len(line.split("\t")) for line in lines], [4] * 7)
