#include "core/ir/numbers.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/ir/scalar.h"
#include "core/support/diagnostic.h"

namespace relax {
namespace {

TEST(Numbers, EveryHalfFloatSurvivesItsBits) {
  for (const DType dtype : {dtypes::float16, dtypes::bfloat16}) {
    for (uint64_t bits = 0; bits < 0x10000; ++bits) {
      const double value = float_from_bits(dtype, bits);
      ASSERT_TRUE(std::isnan(value) || float_to_bits(dtype, value) == bits) << bits;
    }
  }
}

TEST(Numbers, Float16RoundsToNearestEven) {
  EXPECT_EQ(round_to(dtypes::float16, 0.1), 0.0999755859375);
  EXPECT_EQ(round_to(dtypes::float16, 2049), 2048);
  EXPECT_EQ(round_to(dtypes::float16, 2051), 2052);
  EXPECT_EQ(round_to(dtypes::float16, 65519), 65504);
  EXPECT_TRUE(std::isinf(round_to(dtypes::float16, 65520)));
  EXPECT_EQ(round_to(dtypes::float16, 0x1p-25), 0);
}

TEST(Numbers, AFloatLiteralNeedsAFloatDtype) {
  EXPECT_THROW(float_imm(2, dtypes::int32), Diagnostic);
}

TEST(Numbers, IntegersWrapAndRoundDown) {
  EXPECT_EQ(wrap_to({DType::Code::Int, 8}, 200), -56);
  EXPECT_EQ(wrap_to(dtypes::uint8, -1), 255);
  EXPECT_EQ(floor_quotient(-7, 2), -4);
  EXPECT_EQ(floor_remainder(-7, 2), 1);
}

}  // namespace
}  // namespace relax
