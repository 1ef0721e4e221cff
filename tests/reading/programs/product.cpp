#include <eigen3/Eigen/Core>

int main(int count, char ** /* words */)
{
    Eigen::MatrixXd left = Eigen::MatrixXd::Ones(200 * count, 200);
    Eigen::VectorXd right = Eigen::VectorXd::Ones(200), sum = Eigen::VectorXd::Zero(200);
    for (int pass = 0; pass < 200; pass++) {
        Eigen::VectorXd result = left * right; // the product
        sum += result;
    }
    return sum[0] == 0;
}
