/* What muster knows about the settings of Kafka's that have no row of its own. */
#pragma once

#include "protocol/support/nearest.h"

/* Whether Kafka, now or in the past, has a broker setting of this name. */
bool kafka_has_setting(const char *name);
/* Whether clients may change it while the broker runs. */
bool kafka_setting_is_dynamic(const char *name);
/* Offers Kafka's names to a search for the nearest. */
void kafka_offer_settings(struct nearest *nearest);

/* Whether Kafka would keep someone out, or stop them doing something, because of this setting. */
bool kafka_setting_protects(const char *name, const char *value);
