// How to declare a call that is legal on a device but is not simulated. A program that has one still
// builds, and gets an `unsimulated` finding only if the call runs.
#pragma once

#include "bridge.h"

namespace AscendC::Sim {

// A parameter that takes any argument, a braced list included. That needs a conversion, so a
// function of the same name with real parameters is always the better match.
struct Any {
    template <typename... Anything>
    constexpr Any(const Anything&...) {}
};

}  // namespace AscendC::Sim

#define EXPLORER_ANY ::AscendC::Sim::Any = {}
#define EXPLORER_ANY_ARGUMENTS EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, \
                               EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, EXPLORER_ANY, ...

// One overload, with these template parameters.
#define EXPLORER_UNSIMULATED_AS(Name, ...) \
    template <__VA_ARGS__>                 \
    void Name(EXPLORER_ANY_ARGUMENTS) { ::AscendC::Sim::Unsimulated(#Name); }

// C++ has no template parameter that takes both types and values, so each order needs an overload.
// This is for Name(...), Name<half>(...), Name<half, false>(...) and Name<half, float, false>(...).
#define EXPLORER_UNSIMULATED(Name)                         \
    EXPLORER_UNSIMULATED_AS(Name, typename...)             \
    EXPLORER_UNSIMULATED_AS(Name, typename, auto, auto...) \
    EXPLORER_UNSIMULATED_AS(Name, typename, typename, auto, auto...)

// For Name(...), Name<mode>(...) and Name<mode, half>(...).
#define EXPLORER_UNSIMULATED_WITH_MODE(Name) \
    EXPLORER_UNSIMULATED_AS(Name, auto...)   \
    EXPLORER_UNSIMULATED_AS(Name, auto, typename, typename...)

// For a call whose result is used, and whose template arguments, if any, are values.
#define EXPLORER_UNSIMULATED_RESULT(Result, Name) \
    template <auto...>                            \
    Result Name(EXPLORER_ANY_ARGUMENTS) { ::AscendC::Sim::Unsimulated(#Name); return {}; }

// The same, where the result has the type of the first template argument or of what a pointer names.
#define EXPLORER_UNSIMULATED_ELEMENT(Name) \
    template <typename T = int64_t>        \
    T Name(T* = nullptr, ...) { ::AscendC::Sim::Unsimulated(#Name); return {}; }
