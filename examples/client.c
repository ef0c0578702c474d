/* The two points nearest to (2, 2). Build: cc client.c $(pkg-config --cflags --libs autotune) */
#include <autotune.h>
#include <stdio.h>

int main(void)
{
    float query[] = {2, 2}, points[] = {0, 0, 5, 6, 2, 3}, distances[2];
    int64_t nearest[2];
    autotune_array a = {query, 1, 2, 0}, b = {points, 3, 2, 0};
    autotune_array scores = {distances, 1, 2, 0}, indices = {nearest, 1, 2, 0};
    autotune_setting request[] = {{"op", "knn-euclid"}, {"k", "2"}, {0}};
    autotune_session *session;
    autotune_error error;
    if (autotune_open(NULL, NULL, &session, &error) ||
        autotune_run_arrays(session, request, &a, &b, &scores, &indices, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int i = 0; i < 2; i++)
        printf("point %d at %.3f\n", (int)nearest[i], distances[i]);
    autotune_close(session);
}
