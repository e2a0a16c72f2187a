// The slow twin of exact sight, for real maps.
//
// Usage: sight-twin TRIANGLES VIEWS ANSWERS
//
// The files hold floats. A triangle is its corners, then 1 if it is one-sided.
// A view is an eye, mins and maxs. An answer is an exposure and a clearance.

#include <array>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "tests/scan/sight_twin.h"

int main(int argc, char** argv) {
  namespace twin = hullcast::sight_twin;
  if (argc != 4) return EXIT_FAILURE;
  std::array<float, 10> row{};
  const auto read = [&](std::ifstream& file, std::streamsize floats) {
    return file.read(reinterpret_cast<char*>(row.data()), 4 * floats).good();
  };
  const auto point = [&](size_t i) {
    return twin::Point{row[3 * i], row[3 * i + 1], row[3 * i + 2]};
  };
  std::vector<twin::Triangle> triangles;
  for (std::ifstream file(argv[1], std::ios::binary); read(file, 10);) {
    triangles.push_back({{point(0), point(1), point(2)}, row[9] != 0});
  }
  std::ofstream answers(argv[3], std::ios::binary);
  for (std::ifstream file(argv[2], std::ios::binary); read(file, 9);) {
    const auto [exposure, clearance] =
        twin::Look(triangles, point(0), point(1), point(2));
    const std::array answer = {static_cast<float>(exposure),
                               static_cast<float>(clearance)};
    answers.write(reinterpret_cast<const char*>(answer.data()), sizeof(answer));
  }
  return answers.flush() ? EXIT_SUCCESS : EXIT_FAILURE;
}
