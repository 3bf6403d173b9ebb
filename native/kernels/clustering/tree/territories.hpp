// Which of the centres chosen so far own the points of each box, and what a new one would gain.
//
// A point's owner is its nearest centre, and its mass is its weight times their distance. A rival's
// gain is the mass that it would remove. Each box remembers a favourite (see sieve.hpp), so a walk
// opens only the boxes in which the rival may win. Where it would take a whole box from a sole
// owner, the box's totals give the gain. Nothing is kept for each point: a leaf lists its few
// owners, and its points are measured against them again.
#pragma once

#include "kernels/clustering/tree/sieve.hpp"

namespace imkern {
namespace {

// A difference that is a smaller share than this of its terms has lost too many digits.
constexpr double kCancellation = 1e-6;

template <class Features>
class Territories {
 public:
  // At first, centre 0 owns everything.
  Territories(Context& context, const Tree& tree, Features features, const double* centers)
      : context_(context),
        tree_(tree),
        features_(features),
        centers_(centers),
        favourites_(tree.leaves + tree.root + kFamily, 0),
        is_sole_(favourites_.size(), true),
        owners_(tree.leaves, Owners{1, {0}}) {
    everyone_.push(0);
  }

  // Any thread may call this.
  double gain(const double* rival) const { return gain_in(tree_.family(tree_.root), rival); }

  // Adds to each origin the mass that its points would have if the rival were chosen.
  void add_masses(const double* rival, const uint32_t* origins, double* masses) const {
    for (Index leaf = 0; leaf < tree_.leaves; ++leaf) {
      for_each_handful(leaf, rival, [&](const Contest& contest) {
        contest.add_by_origin(origins, masses,
                              [&](auto v) { return min(contest.owner[v], contest.rival[v]); });
      });
    }
  }

  // Gives the next centre its territory, and takes its gains off the origins' masses.
  void admit(const uint32_t* origins, double* masses) {
    const int32_t newcomer = int32_t(everyone_.size());
    admit_to(tree_.family(tree_.root), newcomer, origins, masses);
    everyone_.push(newcomer);
  }

 private:
  // A leaf that has more owners than fit in a cache line is measured against every centre.
  struct Owners {
    static constexpr int32_t kMost = 15, kUnlisted = 0;
    int32_t count, numbers[kMost];
  };

  // A handful of points, with their distances to their owners and to a rival.
  struct Contest {
    Index first;
    Handful<Features> points;
    PerPointInHand owner, rival;
    Places places;  // of the owners, in the leaf's list

    Doubles saved(Index v) const { return max(owner[v] - rival[v], Doubles{}); }

    // Adds each point's weight times its lane of `amounts(v)` to its origin.
    template <class Amounts>
    void add_by_origin(const uint32_t* origins, double* masses, const Amounts& amounts) const {
      double changes[kHandPoints];
      unroll<kHandVectors>(
          [&](auto v) { store(changes + v * kDoubles, points.weights[v] * amounts(v)); });
      const Index count = min(kHandPoints, points.count);
      for (Index i = 0; i < count; ++i) masses[origins[first + i]] += changes[i];
    }
  };

  static constexpr Index kLeavesPerCheckpoint = 256;

  const double* center(Index number) const { return centers_ + number * features_; }

  Candidates owners_of(Index leaf) const {
    const Owners& owners = owners_[leaf];
    if (owners.count == Owners::kUnlisted) return {everyone_.data(), everyone_.size()};
    return {owners.numbers, owners.count};
  }

  // Calls `body(contest)` for a leaf's points.
  template <class Body>
  [[gnu::flatten, gnu::noinline]] void for_each_handful(Index leaf, const double* rival,
                                                        const Body& body) const {
    if (leaf % kLeavesPerCheckpoint == 0) context_.checkpoint();
    const Candidates owners = owners_of(leaf);
    const Index end = tree_.starts[leaf + 1];
    for (Index first = tree_.starts[leaf]; first < end; first += kHandPoints) {
      Contest contest{first, {tree_.fields, features_, first, end}, {}, {}, {}};
      contest.points.find_nearest(centers_, owners, contest.owner, contest.places);
      contest.points.measure(rival, contest.rival);
      body(contest);
    }
  }

  // How a rival stands against the favourites of a family, with a bit for each box.
  struct Standing {
    uint32_t may_win, nearer_to_middle, nearer_throughout;
  };

  [[gnu::flatten, gnu::noinline]] Standing standing_in(const Family& family,
                                                       const double* rival) const {
    Sieve<Features> sieve(family, features_);
    sieve.appoint(&favourites_[family.eldest], centers_);
    const PerBox distances = sieve.to_middles(rival);
    return {sieve.may_win(rival, distances) & family.every_box(), sieve.nearer_to_middle(distances),
            sieve.nearer_throughout(rival, distances)};
  }

  double gain_in(const Family& family, const double* rival) const {
    const Standing standing = standing_in(family, rival);
    double gained = 0;
    for_each_bit(standing.may_win, [&](Index i) {
      const Index box = family.eldest + i;
      if (standing.nearer_throughout >> i & 1 && is_sole_[box]) {
        const double* totals = family.totals + i * (features_ + 1);
        if (add_gain_from_totals(totals, center(favourites_[box]), rival, gained)) return;
      }
      gained +=
          box < tree_.leaves ? gain_in_leaf(box, rival) : gain_in(tree_.family_in(box), rival);
    });
    return gained;
  }

  // Adds Σ w(|X - owner|² - |X - rival|²) over a box's points, unless its totals are too coarse.
  bool add_gain_from_totals(const double* totals, const double* owner, const double* rival,
                            double& gained) const {
    double sum = 0, terms = 0;
    for_each_feature(features_, [&](Index f) {
      const double step = rival[f] - owner[f];
      sum += step * (2 * totals[f] - totals[features_] * (rival[f] + owner[f]));
      terms += abs(step * totals[f]);
    });
    const bool accurate = sum >= kCancellation * terms;
    if (accurate) gained += sum;
    return accurate;
  }

  double gain_in_leaf(Index leaf, const double* rival) const {
    LaneSums gains{};
    for_each_handful(leaf, rival, [&](const Contest& contest) {
      unroll<kHandVectors>(
          [&](auto v) { gains.add(v, contest.points.weights[v] * contest.saved(v)); });
    });
    return gains.total();
  }

  void admit_to(const Family& family, int32_t newcomer, const uint32_t* origins, double* masses) {
    const Standing standing = standing_in(family, center(newcomer));
    for_each_bit(standing.may_win, [&](Index i) {
      const Index box = family.eldest + i;
      if (standing.nearer_to_middle >> i & 1) favourites_[box] = newcomer;
      if (box < tree_.leaves) return admit_to_leaf(box, newcomer, origins, masses);
      const Family held = tree_.family_in(box);
      admit_to(held, newcomer, origins, masses);
      bool sole = true;
      for (Index child = held.eldest; child < held.eldest + held.boxes; ++child) {
        sole &= is_sole_[child] && favourites_[child] == favourites_[held.eldest];
      }
      note_owner(box, sole, favourites_[held.eldest]);
    });
  }

  void admit_to_leaf(Index leaf, int32_t newcomer, const uint32_t* origins, double* masses) {
    // A bit for each place in the list whose owner keeps a point, and one for the newcomer.
    constexpr int64_t kNewcomer = Owners::kMost;
    Masks present{};
    for_each_handful(leaf, center(newcomer), [&](const Contest& contest) {
      uint32_t taken = 0;
      unroll<kHandVectors>([&](auto v) {
        taken |= lanes_above(contest.owner[v], contest.rival[v]);
        const Masks kept = contest.places[v] & kNewcomer;  // only an unlisted owner's is cut short
        const Masks places = contest.rival[v] < contest.owner[v] ? kNewcomer : kept;
        present |= contest.points.in_leaf(v) ? 1 << places : 0;
      });
      if (taken) contest.add_by_origin(origins, masses, [&](auto v) { return -contest.saved(v); });
    });
    Owners& owners = owners_[leaf];
    if (owners.count == Owners::kUnlisted) return;
    const uint32_t places = uint32_t(fold(present, [](Masks a, Masks b) { return a | b; }));
    owners.count = 0;
    if (count_bits(places) <= Owners::kMost) {
      for_each_bit(places, [&](Index place) {
        owners.numbers[owners.count++] = place == kNewcomer ? newcomer : owners.numbers[place];
      });
    }
    note_owner(leaf, owners.count == 1, owners.numbers[0]);
  }

  void note_owner(Index box, bool sole, int32_t owner) {
    is_sole_[box] = sole;
    if (sole) favourites_[box] = owner;
  }

  Context& context_;
  const Tree& tree_;
  Features features_;
  const double* centers_;
  Buffer<int32_t> favourites_;  // of each box, with room to read a whole family at the end
  Buffer<bool> is_sole_;        // whether a box's favourite owns all its points
  Buffer<Owners> owners_;       // of each leaf
  Buffer<int32_t> everyone_;    // 0, 1, 2, ... for the centres so far
};

}  // namespace
}  // namespace imkern
