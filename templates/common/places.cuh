struct Extent {
    unsigned rows, columns;
};

struct Place {
    unsigned row, column;
};

