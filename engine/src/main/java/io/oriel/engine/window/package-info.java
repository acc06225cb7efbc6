/** Windows as users see them: creation, argument checks and epochs, over the RMA components. */
@NullMarked
package io.oriel.engine.window;

import org.jspecify.annotations.NullMarked;
