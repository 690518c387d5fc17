/* Where the local certificate authority lives. Both give the path of its certificate, for free(),
 * or NULL. */
#pragma once

#include "broker/net/tls/authority.h"

/* Reads the one that the data directory holds, or makes one and stores it there. */
char *local_authority_in_directory(struct authority *authority, const char *data_dir,
                                   struct problem *problem);
/* Makes one that ends with the process. The path works while *file stays open. */
char *local_authority_in_memory(struct authority *authority, int *file, struct problem *problem);
