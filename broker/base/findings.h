/* What clients did wrong or unwisely, with the evidence and a remedy. */
#pragma once

#include "broker/base/clock.h"
#include "protocol/support/map.h"

enum finding_kind {
#define FINDING(constant, name, is_violation, remedy) FINDING_##constant,
#include "broker/base/findings.def"
#undef FINDING
};

struct finding_type {
    const char *name;
    bool is_violation; /* It breaks the protocol's rules. The others are advice. */
    const char *remedy;
};

/* One for each kind, subject and client. */
struct finding {
    const struct finding_type *type;
    struct bytes subject; /* A group, a topic or a transactional id. */
    struct bytes client;  /* A client id; null if it concerns no single client. */
    char *evidence;       /* Of the first time. */
    int64_t count;
    int64_t first_ms; /* State time. */
    int64_t last_ms;
    UT_hash_handle by_key;
    char key[];
};

struct findings {
    const struct clock *clock;
    struct finding *by_key; /* Oldest first. */
    int32_t violation_count;
    int32_t advice_count;
    int64_t dropped; /* Reports that found no room. Advice never crowds out violations. */
    struct finding *latest;
};

#define FOR_EACH_FINDING(each, findings)                                                           \
    for (const struct finding *each = (findings)->by_key; each != NULL; each = each->by_key.next)

struct findings *findings_new(const struct clock *clock);
void findings_free(struct findings *findings);

/* A repeat only counts, and formats nothing, so this is cheap enough for every request. */
void findings_report(struct findings *findings, enum finding_kind kind, struct bytes subject,
                     struct bytes client, const char *evidence_format, ...) PRINTF_LIKE(5, 6);
