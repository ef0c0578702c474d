/* Names the formats that are not read, each with a line that converts it. */
#include <string.h>

#include "core/error.h"
#include "core/utf8.h"
#include "io/list.h"
#include "io/vector_format.h"

#define PYTHON(modules, array) \
    "python -c \"import numpy, " modules "; numpy.save('OUT.npy', " array ")\""
#define COLUMN(reader) PYTHON("pandas", "numpy.stack(pandas." reader "('FILE')['COLUMN'])")
#define TORCH PYTHON("torch", "torch.load('FILE').detach().float().cpu().numpy()")
#define ZIP "PK\3\4"

static const struct {
    size_t offset;
    const char *magic;
    const char *member; /* of a zip archive */
    const char *name, *conversion;
} formats[] = {
    {0, "PAR1\x15", NULL, "a Parquet file", COLUMN("read_parquet")},
    {0, "ARROW1", NULL, "an Arrow or Feather file", COLUMN("read_feather")},
    {0, "\xFF\xFF\xFF\xFF", NULL, "an Arrow stream",
     PYTHON("pyarrow", "numpy.stack(pyarrow.ipc.open_stream('FILE').read_pandas()['COLUMN'])")},
    {0, ZIP, "data.pkl", "a PyTorch file", TORCH},
    {0, "\x80\2\x8A\x0A\x6C\xFC", NULL, "a PyTorch file", TORCH},
    {0, ZIP, "xl/", "an Excel workbook (xlsx)",
     PYTHON("pandas", "pandas.read_excel('FILE').select_dtypes('number')")},
    {0, "\xD0\xCF\x11\xE0", NULL, "an Excel workbook (xls)",
     PYTHON("pandas", "pandas.read_excel('FILE').select_dtypes('number')")},
    {0, ZIP, NULL, "a zip archive", "unzip FILE"},
    {4, "1AY&SY", NULL, "compressed with bzip2 (bz2)", "bunzip2 -k FILE"},
    {0,
     "\xFD"
     "7zXZ",
     NULL, "compressed with xz", "unxz -k FILE"},
    {0, "\x28\xB5\x2F\xFD", NULL, "compressed with zstd", "unzstd FILE"},
    {257, "ustar", NULL, "a tar archive", "tar xf FILE"},
    {0, "\xBA\x16\x4F\x2F", NULL, "a fastText model",
     PYTHON("fasttext", "fasttext.load_model('FILE').get_input_matrix()")},
    {0, "MATLAB 5.0 MAT", NULL, "a MATLAB file",
     PYTHON("scipy.io", "scipy.io.loadmat('FILE')['NAME']")},
    {0, "IxF", NULL, "a FAISS index", PYTHON("faiss", "faiss.read_index('FILE').reconstruct_n()")},
    {0, "SQLite format 3", NULL, "an SQLite database", "sqlite3 -csv FILE 'SELECT ...' >OUT.csv"},
    {0, "\x80", NULL, "a Python pickle", PYTHON("pickle", "pickle.load(open('FILE', 'rb'))")},
};

static autotune_status refuse(const source *in, const char *name, const char *conversion,
                              autotune_error *error)
{
    return error_bad_input(error, "%s is %s, which is not read; convert it with: %s", in->path,
                           name, conversion);
}

/* One value that holds all the rows, as opposed to JSON Lines, which has a row a line. */
static bool is_json_document(const char *start)
{
    const char *second = start + 1 + strspn(start + 1, " \t\r\n");
    if (*start == '{')
        return *second == '"' && memchr(start, '\n', (size_t)(second - start));
    if (*start != '[' || !*second || !strchr("[{", *second))
        return false;
    const char *closed = list_end(start);
    return !closed || list_read((line){start, closed}, NULL, 0).fault;
}

autotune_status refuse_foreign(const source *in, autotune_error *error)
{
    const char *start = source_here(in);
    size_t visible = source_visible(in);
    bool is_binary =
        false; /* text may start with the same letters, but has no control characters */
    for (size_t i = 0; i < visible; i++)
        is_binary |= (unsigned char)start[i] < '\t';
    for (size_t i = 0; is_binary && i < COUNT_OF(formats); i++) {
        size_t offset = formats[i].offset, length = strlen(formats[i].magic);
        const char *member = formats[i].member;
        if (visible >= offset + length && memcmp(start + offset, formats[i].magic, length) == 0 &&
            (!member || memmem(start, visible, member, strlen(member))))
            return refuse(in, formats[i].name, formats[i].conversion, error);
    }
    if (is_json_document(start + utf8_bom_length(start, visible)))
        return refuse(in, "a JSON document", "jq -c '.[]' FILE >OUT.jsonl", error);
    return AUTOTUNE_OK;
}
