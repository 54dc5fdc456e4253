#pragma once

// How long rows stay like their neighbours, and the blocks of time that follow from it.

#include "core/data/fields.h"
#include "core/data/likeness.h"

namespace tlnp {

// The columns that the rows, in this order, are sorted by. A key moves one way only among the rows
// that tie on the keys before it.
std::vector<bool> sort_keys(const Ranks& ranks, const std::vector<size_t>& order);

struct Memory {
  double likeness = 0;  // Of neighbours.
  double rows = 0;      // The longest stretches that are still like the next one, or 0.
};

// `sorted` marks the columns that the table is sorted by. An order is `by_file` unless it follows
// real time, so that sorting may show in it.
Memory find_memory(const Ranks& ranks, const std::vector<size_t>& order,
                   const std::vector<bool>& sorted, bool by_file);

// The block of each row in order, from 1. Each cut goes to the largest of the `gaps` between
// neighbours near it, which may be where a subject ends, and never to a gap of 0.
Numbers cut_blocks(const Numbers& gaps, double length);

// About how many times the columns forget their past, or NaN if each block starts afresh. A slow
// series hardly moves within a block, while one with seasons does. A row with no block has NaN.
double memories_spanned(const Ranks& ranks, const Numbers& blocks);

}  // namespace tlnp
