/* A client's side of a SASL exchange. */
#pragma once

#include "broker/api/connection/sasl/scram.h"
#include "protocol/support/problem.h"

struct credentials {
    enum mechanism mechanism;
    struct bytes name;
    struct bytes password;
};

/* How tokens reach the broker. *answer need only last until the next call. */
struct token_carrier {
    bool (*exchange)(struct token_carrier *carrier, struct bytes token, struct bytes *answer,
                     struct problem *problem);
};

/* With SCRAM it also fails if the broker cannot show that it knows the password. */
[[nodiscard]] bool client_login_run(const struct credentials *credentials,
                                    struct token_carrier *carrier, struct problem *problem);
