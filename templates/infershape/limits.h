// ---- Limits ----

constexpr size_t kMaxRank = 25;
constexpr size_t kMaxItems = 1048576; // in a list, and in all the shapes of a list together
constexpr size_t kMaxShapes = 4096; // in a list

// The extents that a list of shapes holds without an allocation. A rule with very many such lists asks for fewer.
#ifdef OPGEN_INLINE_EXTENTS
constexpr size_t kInlineExtents = OPGEN_INLINE_EXTENTS;
#else
constexpr size_t kInlineExtents = kMaxRank * kMaxRank;
#endif
