// Kahan's sum, so that even an fp64 kernel is judged against something better than itself.
struct Sum {
    double total = 0, lost = 0;

    __device__ void add(double term)
    {
        double corrected = term - lost, next = total + corrected;
        lost = fabs(next) < infinity() ? (next - total) - corrected : 0;
        total = next;
    }
};

