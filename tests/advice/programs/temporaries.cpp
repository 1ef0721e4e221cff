// A sum that makes a temporary matrix on every pass.
#include <eigen3/Eigen/Core>

int main(int argc, char **)
{
    Eigen::MatrixXd a = Eigen::MatrixXd::Ones(argc + 1, argc + 1), sum = a;
    for (int pass = 0; pass < 20000; pass++)
        sum += (a + a).eval(); // the sum
    return sum(0, 0) == 0;
}
