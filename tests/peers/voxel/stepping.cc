// Target scans done the game's way: every probe line is stepped one voxel at a
// time, and every voxel looks its tile's templates up. The baseline for speed
// and a second opinion on answers. Covers one-tile units whose bodies stay
// inside their own tile, with every door shut. Usage: peer-voxel
// fixed|openxcom|exact REAL, in a folder that voxel.py has filled. Units after
// the first REAL are put on their tile only while they are the target.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using Voxel = std::array<int, 3>;
struct Unit {
  int x, y, z, height, float_height, radius;
  int base() const { return 24 * z + float_height; }
};
enum class Method { kFixed, kOpenXcom, kExact };

template <class T>
std::vector<T> Read(const char* path) {
  std::vector<T> items(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return items;
}

class Battle {
 public:
  explicit Battle(size_t real) {
    for (const Unit& unit : std::span(units_).first(real)) {
      occupants_[Tile(unit.x, unit.y, unit.z)] = &unit;
    }
  }

  bool Scan(int observer, int target, Method method) {
    const Unit& to = units_[target];
    const Unit*& occupant = occupants_[Tile(to.x, to.y, to.z)];
    const Unit* const usual = std::exchange(occupant, &to);
    const bool seen = Sees(observer, target, method);
    occupant = usual;
    return seen;
  }

 private:
  bool Sees(int observer, int target, Method method) const {
    const Unit &from = units_[observer], &to = units_[target];
    const Voxel eye{16 * from.x + 8, 16 * from.y + 8,
                    from.base() + from.height - 1};
    const auto probe = [&](int dx, int dy, int z) {
      return FirstUnit(eye,
                       {16 * to.x + 8 + dx, 16 * to.y + 8 + dy, to.base() + z},
                       &from) == &to;
    };
    const int dx = 16 * (to.x - from.x), dy = 16 * (to.y - from.y),
              h = to.height;
    const float scale =
        to.radius / std::sqrt(static_cast<float>(dx * dx + dy * dy));
    const int u = std::floor(dy * scale + 0.5),
              v = std::floor(-dx * scale + 0.5);
    const int columns[5][2] = {{0, 0}, {u, v}, {-u, -v}, {v, -u}, {-v, u}};

    const bool fixed = method != Method::kOpenXcom;
    const int centre = h / 2 + (fixed ? (h - h / 2) % 2 : 0);
    const int last =
        fixed ? std::min(h / 2 + h / 2 % 2, 12) : std::min(h / 2, 10);
    for (int i = 0; i <= last; ++i) {
      const int reach = !fixed && i > 8 ? 12 : (i + 1) / 2 * 2;
      const int z = centre + (i % 2 ? -reach : reach);
      if (fixed && (z < 1 || z > h)) continue;
      const bool rim = fixed ? z <= 2 || z == h : i >= last - 1;
      for (int j = 0; j < (rim ? 5 : 3); ++j) {
        if (probe(columns[j][0], columns[j][1], z)) return true;
      }
    }
    if (method != Method::kExact) return false;
    for (int z = h; z > 0; --z) {
      for (int cell = 0; cell < 256; ++cell) {
        if (Solid(to.radius, cell % 16, cell / 16) &&
            probe(cell % 16 - 8, cell / 16 - 8, z)) {
          return true;
        }
      }
    }
    return false;
  }

  int Tile(int x, int y, int z) const {
    return (z * size_[1] + y) * size_[0] + x;
  }
  bool Solid(int shape, int x, int y) const {
    return rows_[16 * shape + y] & (0x8000 >> x);
  }

  bool Lift(int tile) const { return tile >= 0 && parts_[tiles_[tile][0]][34]; }

  // True when the line ends at `at`; `struck` is then the unit there, if it is
  // one.
  bool Stops(const Voxel& at, const Unit* ignored, const Unit*& struck) const {
    const unsigned x = at[0], y = at[1], z = at[2];
    if (x >= 16u * size_[0] || y >= 16u * size_[1] || z >= 24u * size_[2]) {
      return true;
    }
    const int tile = Tile(x / 16, y / 16, z / 24);
    if (z % 24 < 2 && Lift(tile) && !Lift(tile - size_[0] * size_[1])) {
      return true;
    }
    for (const uint8_t part : tiles_[tile]) {
      if (part && Solid(parts_[part][8 + z % 24 / 2], x % 16, y % 16)) {
        return true;
      }
    }
    const Unit* unit = occupants_[tile];
    if (!unit || unit == ignored || at[2] <= unit->base() ||
        at[2] > unit->base() + unit->height ||
        !Solid(unit->radius, x % 16, y % 16)) {
      return false;
    }
    struck = unit;
    return true;
  }

  const Unit* FirstUnit(Voxel at, const Voxel& end, const Unit* ignored) const {
    Voxel span, step;
    for (int i = 0; i < 3; ++i) {
      span[i] = std::abs(end[i] - at[i]), step[i] = end[i] < at[i] ? -1 : 1;
    }
    int a = 0, b = 1, c = 2;
    if (span[b] > span[a]) std::swap(a, b);
    if (span[c] > span[a]) std::swap(a, c);
    const Unit* struck = nullptr;
    int slack_b = span[a] / 2, slack_c = slack_b;
    const auto side_step = [&](int axis, int& slack) {
      slack -= span[axis];
      if (slack >= 0) return false;
      slack += span[a];
      at[axis] += step[axis];
      return Stops(at, ignored, struck);
    };
    while (!Stops(at, ignored, struck) && at[a] != end[a] &&
           !side_step(b, slack_b) && !side_step(c, slack_c)) {
      at[a] += step[a];
    }
    return struck;
  }

  std::vector<int> size_ = Read<int>("size");
  std::vector<uint16_t> rows_ = Read<uint16_t>("templates");
  std::vector<std::array<uint8_t, 62>> parts_ =
      Read<std::array<uint8_t, 62>>("parts");
  std::vector<std::array<uint8_t, 4>> tiles_ =
      Read<std::array<uint8_t, 4>>("tiles");
  std::vector<Unit> units_ = Read<Unit>("units");
  std::vector<const Unit*> occupants_ = std::vector<const Unit*>(tiles_.size());
};

}  // namespace

int main(int, char** argv) {
  const std::string_view name = argv[1];
  const Method method = name == "fixed"   ? Method::kFixed
                        : name == "exact" ? Method::kExact
                                          : Method::kOpenXcom;
  Battle battle(std::stoul(argv[2]));
  const auto scans = Read<std::array<int, 2>>("scans");
  std::vector<char> seen(scans.size());
  double best = 1e30;
  for (int run = method == Method::kExact ? 1 : 3; run > 0; --run) {
    const std::clock_t began = std::clock();
    for (size_t i = 0; i < scans.size(); ++i) {
      seen[i] = battle.Scan(scans[i][0], scans[i][1], method);
    }
    best = std::min(best,
                    static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
  }
  std::ofstream("seen", std::ios::binary).write(seen.data(), seen.size());
  std::printf("%.1f\n", 1e9 * best / scans.size());
}
