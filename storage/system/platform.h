/* The calls that differ between operating systems. Those that return int fail as libc's do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns once the file's contents would survive a power cut. */
int platform_sync(int fd);
/* The same for every file and directory on the descriptor's file system. */
int platform_sync_all(int fd);
/* A hint: starts writing the file out, so that several files can then be synced at little cost. */
void platform_start_writing(int fd);

/* What this process could use without swapping, within its container's limit. */
int64_t platform_available_memory(void);
/* Address space that takes memory only as it is filled, front to back. NULL on failure. */
void *platform_map(size_t size);
/* A hint that these pages of a mapping are about to be written. */
void platform_touch(void *start, size_t size);
void platform_unmap(void *start, size_t size);
