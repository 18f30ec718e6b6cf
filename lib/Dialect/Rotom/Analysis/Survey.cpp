//===- Survey.cpp - What a function does on an interval -------------------===//

#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

Survey::Survey(ScalarFunction function, Interval interval) {
  if (!std::isfinite(interval.getWidth())) {
    image = {-INFINITY, INFINITY}, slope = INFINITY;
    return;
  }
  Reals points = interval.unscale(makeGrid(1024));
  if (interval.getWidth() > 0)
    landmarks = function.findLandmarks(points);
  points = interval.unscale(makeGrid(1024, interval.scale(landmarks)));
  Reals breaks = function.findBreaks(points);
  llvm::append_range(points, breaks);
  llvm::sort(points);
  Reals values = function(points);
  image = Interval::around(values);

  double near = 0x1p-40 * interval.getMagnitude(), far = 0x1p20 * near;
  for (size_t i = 1; i < points.size(); ++i) {
    if (points[i] - points[i - 1] > far)
      slope = std::max(slope, getLargest((values[i] - values[i - 1]) /
                                         (points[i] - points[i - 1])));
    bool ends = std::isfinite(values[i - 1]);
    if (ends != std::isfinite(values[i]))
      singularities.push_back(
          bisect(points[i - ends], points[i - !ends],
                 [&](double x) { return std::isfinite(function(x)); }));
  }
  for (double place : breaks) {
    Reals around =
        function({place - far, place - near, place + near, place + far});
    double nearGap = std::abs(around[2] - around[1]),
           farGap = std::abs(around[3] - around[0]);
    if (getLargest({around[1], around[2]}) >
        16 * getLargest({around[0], around[3]})) {
      singularities.push_back(place);
      image = {-INFINITY, INFINITY};
    } else if (nearGap > farGap / 2 &&
               nearGap > 0x1p-24 * image.getMagnitude()) {
      jumps.push_back(place);
    } else if (place - far > interval.low && place + far < interval.high) {
      corners.push_back(place);
      if (!llvm::is_contained(landmarks, place))
        landmarks.push_back(place);
    }
  }
}
