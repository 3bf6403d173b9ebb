// imkern's kernels in a C++ program.
#include <imkern/imkern.hpp>
#include <iostream>
#include <vector>

using imkern::array;

template <class T>
void print(const char* name, const std::vector<T>& values) {
  std::cout << name << ':';
  for (const T value : values) std::cout << ' ' << +value;
  std::cout << '\n';
}

int main() {
  std::cout << "instruction set: " << imkern::instruction_set() << '\n';
  const std::vector<uint8_t> pixels{0, 0, 1, 2,  //
                                    0, 2, 0, 2,  //
                                    1, 0, 0, 1};
  const imkern::Array image = array(pixels.data(), {3, 4});

  const int offsets[1][2] = {{0, 1}};
  std::vector<int64_t> pairs(3 * 3);
  imkern::glcm(image, array(offsets[0], {1, 2}), array(pairs.data(), {1, 3, 3}));
  print("glcm", pairs);

  std::vector<uint8_t> seed(pixels.size()), rebuilt(pixels.size());
  seed[3] = 2;
  imkern::reconstruct(array(seed.data(), {3, 4}), image, array(rebuilt.data(), {3, 4}));
  print("reconstruct", rebuilt);

  // The image's columns as four points, by strides in bytes.
  const double centers[2][3] = {{0, 0, 0}, {2, 2, 2}};
  std::vector<int32_t> labels(4);
  imkern::assign(array(pixels.data(), {4, 3}, {1, 4}), array(centers[0], {2, 3}),
                 array(labels.data(), {4}));
  print("assign", labels);

  const double edges[] = {0, 1, 2};
  std::vector<int64_t> counts(2);
  imkern::histogram(image, array(edges, {3}), array(counts.data(), {2}));
  print("histogram", counts);

  // An impulse, taken apart into curvelets and put together again.
  const imkern::Curvelet plan({/*rows=*/16, /*columns=*/23});
  std::vector<double> impulse(16 * 23), coefficients(2 * plan.size()), again(impulse.size());
  impulse[100] = 7;
  const imkern::Array pairs_of_reals = array(coefficients.data(), {plan.size(), 2});
  plan.forward(array(impulse.data(), {16, 23}), pairs_of_reals);
  plan.inverse(pairs_of_reals, array(again.data(), {16, 23}));
  std::cout << "curvelets: " << plan.size() << " in " << plan.blocks().size() << " blocks give "
            << again[100] << '\n';

  try {
    imkern::histogram(image, array(edges, {3}), array(counts.data(), {1}));
  } catch (const std::invalid_argument& error) {
    std::cout << "refused: " << error.what() << '\n';
  }
}
