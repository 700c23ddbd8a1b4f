// AscendC's questions about types, and its small copy of the standard library.
#pragma once

#include <utility>

#include "dialect.h"

namespace AscendC {

template <bool truth>
using BoolInst = std::bool_constant<truth>;
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool condition, typename Then, typename Else>
struct Conditional : std::conditional<condition, Then, Else> {};

template <typename... Types>
struct Tuple {};

template <typename T, typename... Choices>
constexpr bool SupportType() { return (std::is_same_v<T, Choices> || ...); }

template <auto value, auto... choices>
constexpr bool SupportEnum() { return ((value == choices) || ...); }

template <typename T, int... sizes>
constexpr bool SupportBytes() { return ((sizeof(T) == sizes) || ...); }

namespace Std {

using std::bool_constant, std::integral_constant, std::false_type, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_same, std::is_same_v, std::is_base_of, std::is_base_of_v;
using std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v;
using std::is_const, std::is_const_v, std::is_pointer, std::is_pointer_v;
using std::is_reference, std::is_reference_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_cvref, std::remove_cvref_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t, std::decay, std::decay_t, std::declval;
using std::remove_volatile, std::remove_volatile_t, std::is_array, std::is_array_v;
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_pointer, std::add_pointer_t, std::add_lvalue_reference_t, std::add_rvalue_reference_t;
using std::forward, std::move, std::index_sequence, std::make_index_sequence;
using ::abs, ::max, ::min, ::sqrt;

template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || Sim::SmallFloatType<T>;

template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T, typename... Choices>
constexpr bool is_one_of_v = SupportType<T, Choices...>();

template <size_t value>
using Int = integral_constant<size_t, value>;

// <tuple> is slow to compile, and a kernel needs only this much of it.
template <typename... Types>
struct tuple {};

template <typename First, typename... Rest>
struct tuple<First, Rest...> {
    First first;
    tuple<Rest...> rest;

    constexpr tuple() : first(), rest() {}
    constexpr tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}
};

template <size_t index, typename AnyTuple>
    requires requires(AnyTuple values) { values.rest; }
constexpr auto& get(AnyTuple&& values)
{
    if constexpr (index == 0) {
        return values.first;
    } else {
        return Std::get<index - 1>(values.rest);
    }
}

template <typename... Types>
constexpr tuple<Types...> make_tuple(Types... values) { return {values...}; }

template <typename... Types>
constexpr tuple<Types&...> forward_as_tuple(Types&&... values) { return {values...}; }

template <typename... Types>
constexpr tuple<Types&...> tie(Types&... values) { return {values...}; }

template <typename AnyTuple>
struct tuple_size;

template <typename... Types>
struct tuple_size<tuple<Types...>> : Int<sizeof...(Types)> {};

template <typename AnyTuple>
constexpr size_t tuple_size_v = tuple_size<remove_cvref_t<AnyTuple>>::value;

template <size_t index, typename AnyTuple>
struct tuple_element {
    using type = remove_cvref_t<decltype(Std::get<index>(declval<AnyTuple>()))>;
};

}  // namespace Std
}  // namespace AscendC
