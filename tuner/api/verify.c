/* The request that measures stored winners again: verify. It changes none of them, and a bad result
 * is a row of its table, not a failure. */
#include "tune/verify.h"

#include <math.h>
#include <stdlib.h>

#include "api/settings.h"
#include "api/target.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/table.h"
#include "core/text.h"
#include "tune/candidate.h"

static const double DEFAULT_TOLERANCE = 0.05;

typedef struct audit {
    autotune_session *session;
    target where;
    double tolerance;
    autotune_table *winners;
    autotune_table *verdicts;
} audit;

static const char *field(const audit *self, size_t row, const char *heading)
{
    const char *value = autotune_table_field(self->winners, row, heading).text;
    return value ? value : "";
}

static autotune_status list_winners(audit *self, const autotune_setting *request,
                                    autotune_error *error)
{
    tune_context *context = &self->session->context;
    char *flags = NULL;
    TRY(settings_share(request, "tolerance", &self->tolerance, error));
    TRY(target_to_measure(self->session, request, &self->where, error));
    TRY(session_filter(self->session, request, &flags, error));
    store_filter filter = {
        .flags = flags, .on = &self->where.on, .family = settings_text(request, "family")};
    autotune_status status = store_query_winners(context->results, filter, &self->winners, error);
    free(flags);
    TRY(status);
    if (self->where.index < 0)
        return error_failed(error, "this machine has no NVIDIA device; verify where there is one");
    if (autotune_table_rows(self->winners) == 0)
        return error_failed(error, "no stored winner for %s matches; see `autotune query`",
                            self->where.on.name);
    return session_load_scripts(self->session, error);
}

static void add_verdict(const audit *self, size_t row, const char *verdict,
                        const measurement *result)
{
    static const char *const copied[] = {"problem", "device", "family", "config", "origin"};
    double stored_us = autotune_table_field(self->winners, row, "time_us").real;
    bool comparable = !data_is_own(field(self, row, "data"));
    double change = comparable ? result->time_us / stored_us - 1 : NAN;
    const char *note = comparable ? NULL : "tuned on vectors that are not at hand";
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        table_add_text(self->verdicts, field(self, row, copied[i]));
    table_add_text(self->verdicts, change > self->tolerance ? "slower" : verdict);
    table_add_real(self->verdicts, stored_us);
    table_add_real(self->verdicts, result->time_us);
    table_add_real(self->verdicts, change);
    table_add_real(self->verdicts, result->error);
    table_add_text(self->verdicts, *result->detail ? result->detail : note);
}

static autotune_status verify_row(const audit *self, size_t row, autotune_error *error)
{
    const tune_context *context = &self->session->context;
    const char *text_of_problem = field(self, row, "problem");
    tune_order order = {.on = self->where.on,
                        .device_index = self->where.index,
                        .data = field(self, row, "data"),
                        .strategy = "verify",
                        .start = clock_seconds(),
                        .budget = INFINITY,
                        .variants = 1};
    measurement result = measurement_blank(&(variant){0}, "", PHASE_FINAL);
    if (generate_problem_from_text(context->scripts, text_of_problem, &order.task, error)) {
        TEXT_COPY(result.detail, error->message);
        add_verdict(self, row, "skipped", &result);
        return AUTOTUNE_OK;
    }
    context_notice(context, "verifying %s on %s", text_of_problem, order.on.name);
    TRY(verify_winner(context, &order, &result, error));
    add_verdict(self, row, outcome_name(result.status), &result);
    return AUTOTUNE_OK;
}

autotune_status autotune_verify(autotune_session *session, const autotune_setting *request,
                                autotune_table **verdicts, autotune_error *error)
{
    SESSION_LOCK(session);
    static const char *const headings[] = {"problem", "device",  "family",    "config",
                                           "origin",  "verdict", "stored_us", "time_us",
                                           "change",  "error",   "note"};
    audit self = {.session = session,
                  .tolerance = DEFAULT_TOLERANCE,
                  .verdicts = table_new(headings, COUNT_OF(headings))};
    autotune_status status = list_winners(&self, request, error);
    for (size_t row = 0; !status && row < autotune_table_rows(self.winners); row++)
        status = verify_row(&self, row, error);
    autotune_table_free(self.winners);
    if (!status)
        return table_finish(self.verdicts, verdicts, error);
    autotune_table_free(self.verdicts);
    return session_conclude(session, status, error);
}
