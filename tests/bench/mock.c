/* Runs the mock cluster of the librdkafka that is named, and prints its address. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    char error[256];

    if (library == NULL) {
        fputs("usage: mock PATH/librdkafka.so\n", stderr);
        return EXIT_FAILURE;
    }
    void *(*new_producer)(int, void *, char *, size_t) = dlsym(library, "rd_kafka_new");
    void *(*new_cluster)(void *, int) = dlsym(library, "rd_kafka_mock_cluster_new");
    int (*add_topic)(void *, const char *, int, int) = dlsym(library, "rd_kafka_mock_topic_create");
    const char *(*address_of)(void *) = dlsym(library, "rd_kafka_mock_cluster_bootstraps");
    void *cluster = new_cluster(new_producer(0, NULL, error, sizeof error), 1);

    puts(address_of(cluster));
    fflush(stdout);
    /* It has no CreateTopics. This can take a second, which should not count as its start. */
    add_topic(cluster, "bench-1", 1, 1);
    add_topic(cluster, "bench-100", 100, 1);
    pause();
}
