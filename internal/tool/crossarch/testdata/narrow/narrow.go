// Package narrow has tests that do not build under the tag narrow.
package narrow
