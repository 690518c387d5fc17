#include "broker/base/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int MOST_OF_EACH_SEVERITY = 500;
constexpr int LONGEST_NAME = 255; /* Longer subjects and clients are cut. */
constexpr int LONGEST_EVIDENCE = 1000;

static const struct finding_type types[] = {
#define FINDING(constant, name, is_violation, remedy) {name, is_violation, remedy},
#include "broker/base/findings.def"
#undef FINDING
};

struct key {
    uint8_t kind;
    uint8_t subject_size;
    char names[2 * LONGEST_NAME];
};

struct findings *findings_new(const struct clock *clock)
{
    struct findings *findings = xcalloc(1, sizeof *findings);
    findings->clock = clock;
    return findings;
}

void findings_free(struct findings *findings)
{
    struct finding *finding = findings->by_key;

    HASH_CLEAR(by_key, findings->by_key);
    while (finding != NULL) {
        struct finding *next = finding->by_key.next;
        free(finding->evidence);
        free(finding);
        finding = next;
    }
    free(findings);
}

/* Gives NULL if there is no room for a new one. */
static struct finding *find_or_add(struct findings *findings, enum finding_kind kind,
                                   struct bytes subject, struct bytes client)
{
    struct key key;
    struct finding *finding;
    size_t size = offsetof(struct key, names) + subject.size + client.size;

    key.kind = (uint8_t)kind;
    key.subject_size = (uint8_t)subject.size;
    if (subject.size > 0)
        memcpy(key.names, subject.data, subject.size);
    if (client.size > 0)
        memcpy(key.names + subject.size, client.data, client.size);
    HASH_FIND(by_key, findings->by_key, &key, size, finding);

    int32_t *kept = types[kind].is_violation ? &findings->violation_count : &findings->advice_count;
    if (finding != NULL || *kept == MOST_OF_EACH_SEVERITY)
        return finding;
    ++*kept;
    finding = xcalloc(1, sizeof *finding + size);
    const char *names = (char *)memcpy(finding->key, &key, size) + offsetof(struct key, names);
    finding->type = &types[kind];
    finding->subject = (struct bytes){names, subject.size};
    if (!bytes_is_null(client))
        finding->client = (struct bytes){names + subject.size, client.size};
    finding->first_ms = findings->clock->now_ms;
    HASH_ADD_KEYPTR(by_key, findings->by_key, finding->key, size, finding);
    return finding;
}

void findings_report(struct findings *findings, enum finding_kind kind, struct bytes subject,
                     struct bytes client, const char *evidence_format, ...)
{
    struct finding *finding = findings->latest;

    subject.size = MIN(subject.size, LONGEST_NAME);
    client.size = MIN(client.size, LONGEST_NAME);
    if (finding == NULL || finding->type != &types[kind] ||
        !bytes_equal(finding->subject, subject) || !bytes_equal(finding->client, client))
        finding = findings->latest = find_or_add(findings, kind, subject, client);
    if (finding == NULL) {
        findings->dropped++;
        return;
    }
    finding->last_ms = findings->clock->now_ms;
    if (finding->count++ > 0)
        return;

    char evidence[LONGEST_EVIDENCE];
    va_list arguments;
    va_start(arguments, evidence_format);
    vsnprintf(evidence, sizeof evidence, evidence_format, arguments);
    va_end(arguments);
    finding->evidence = xstrdup(evidence);
}
