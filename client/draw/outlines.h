// From samples back to shapes that stay sharp at any size.

#ifndef HULLCAST_CLIENT_DRAW_OUTLINES_H_
#define HULLCAST_CLIENT_DRAW_OUTLINES_H_

#include "client/draw/panel.h"
#include "client/draw/raster.h"

namespace hullcast::draw {

// Draws each stretch of equal samples as a polygon, true to within a pixel.
void DrawOutlines(const Raster& raster, Panel& panel);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_OUTLINES_H_
