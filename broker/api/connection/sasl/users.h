/* Who may log in on one listener, and how. */
#pragma once

#include "broker/api/connection/sasl/scram.h"
#include "broker/base/settings.h"
#include "protocol/codec/schema.h"

struct user {
    struct bytes name;
    struct bytes scram_name;
    struct bytes password;
    bool is_plain_only; /* As in Kafka, for one that JAAS lists. */
    char salt[16];
    struct scram_keys keys[MECHANISM_COUNT]; /* Made at the first login that needs them. */
    struct user *next;
};

struct users {
    struct bytes_array mechanisms;
    struct user *all; /* The latest to be listed comes first, and hides any other of its name. */
    struct arena arena;
};

/* No problem quotes a password. End with users_free(), after a failure too. */
[[nodiscard]] bool users_load(struct users *users, const struct settings *settings,
                              const char *listener, struct problem *problem);
void users_free(struct users *users);

/* By the name as that mechanism spells it. NULL if there is none. */
struct user *users_find(const struct users *users, enum mechanism mechanism, struct bytes name);
const struct scram_keys *users_keys(struct user *user, enum mechanism mechanism);
