/* Draws in inline SVG. Places are percentages of the plot, whose size the style sheet sets: so a
 * plot stretches to any screen, while its text and its strokes keep their size. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/html.h"
#include "report/number_text.h"

typedef struct axis {
    double low, high;
    bool logarithmic; /* else it counts whole things */
    const char *title;
    number_text (*format)(double value);
} axis;

/* Where `value` lies, from 0 to 100. What is off the axis lies at its end. */
double axis_place(const axis *self, double value);

typedef struct plot {
    text *page;
    axis x, y;
} plot;

/* From the plot's top left corner. */
typedef struct spot {
    double x, y;
} spot;

spot plot_spot(const plot *self, double x, double y);

/* Opens the plot and draws its axes. `description` is for those who cannot see it. */
void plot_begin(const plot *self, const char *description);
void plot_end(const plot *self);

/* `look` is a class in the style sheet. */
void plot_line(const plot *self, const char *look, spot from, spot to);

/* Named at the right edge, just above the line. */
void plot_level(const plot *self, const char *look, double y, const char *name);

/* Between these two, `path_add` draws: 'M' moves, 'L' makes a line, and '.' a dot. */
void path_begin(const plot *self, const char *look);
void path_add(const plot *self, char stroke, spot to);
void path_end(const plot *self);

/* A row of a bar chart, with a notch at the floor if that is known. */
typedef struct bar {
    const char *look, *name;
    double time_us, floor_us;
} bar;

void plot_bar(text *page, bar row, double longest_us);

#endif
