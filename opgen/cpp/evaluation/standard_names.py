"""The names of the standard library's functions, including those that opgen cannot evaluate.

A call of the file's own function with one of these names may mean the standard one.
"""

from opgen.cpp.errors import UnsupportedError

_ALGORITHMS = """
    accumulate adjacent_difference adjacent_find all_of any_of binary_search clamp copy copy_backward copy_if copy_n
    count count_if equal equal_range exclusive_scan fill fill_n find find_end find_first_of find_if find_if_not for_each
    for_each_n gcd generate generate_n includes inclusive_scan inner_product inplace_merge iota is_heap is_heap_until
    is_partitioned is_permutation is_sorted is_sorted_until iter_swap lcm lexicographical_compare lower_bound make_heap
    max max_element merge min min_element minmax minmax_element mismatch move move_backward next_permutation none_of
    nth_element partial_sort partial_sort_copy partial_sum partition partition_copy partition_point pop_heap
    prev_permutation push_heap random_shuffle reduce remove remove_copy remove_copy_if remove_if replace replace_copy
    replace_copy_if replace_if reverse reverse_copy rotate rotate_copy sample search search_n set_difference
    set_intersection set_symmetric_difference set_union shuffle sort sort_heap stable_partition stable_sort swap
    swap_ranges transform transform_exclusive_scan transform_inclusive_scan transform_reduce unique unique_copy
    upper_bound
"""
_UTILITIES = """
    addressof advance apply as_const back_inserter begin bind cbegin cend crbegin cref crend data destroy destroy_at
    destroy_n distance empty end exchange forward forward_as_tuple front_inserter get inserter invoke make_from_tuple
    make_move_iterator make_optional make_pair make_reverse_iterator make_shared make_tuple make_unique mem_fn
    move_if_noexcept next not_fn prev rbegin ref rend size tie tuple_cat uninitialized_copy uninitialized_copy_n
    uninitialized_fill uninitialized_fill_n uninitialized_move uninitialized_move_n visit
"""
_TEXT = """
    atof atoi atol atoll from_chars getline isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct
    isspace isupper isxdigit memchr memcmp memcpy memmove memset quoted snprintf sprintf stod stof stoi stol stold stoll
    stoul stoull strcat strchr strcmp strcpy strcspn strlen strncat strncmp strncpy strpbrk strrchr strspn strstr strtod
    strtof strtok strtol strtoll strtoul strtoull to_chars to_string to_wstring tolower toupper
"""
_NUMBERS = """
    abs arg beta conj div fpclassify imag isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan
    isnormal isunordered labs ldiv llabs lldiv norm polar proj rand real signbit
"""
_FLOATING_POINT = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim floor fma fmax
    fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint
    nextafter nexttoward pow remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh tgamma trunc
"""

STANDARD_FUNCTIONS = frozenset((_ALGORITHMS + _UTILITIES + _TEXT + _NUMBERS).split()) | {
    name + suffix for name in _FLOATING_POINT.split() for suffix in ("", "f", "l")
}


def standard_or_own(name: str) -> UnsupportedError:
    return UnsupportedError(f"opgen cannot determine whether this calls your '{name}' or std::{name}")
