//===- LayoutSyntax.cpp - Parsing and printing of layouts -----------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace fhelium::rotom;

/// Parses `axis:extent[:stride]]`, after its opening bracket.
static DimAttr parsePieceBody(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  int64_t axis, extent, stride = 1;
  if (succeeded(parser.parseOptionalKeyword("R")))
    axis = DimAttr::kReplication;
  else if (succeeded(parser.parseOptionalKeyword("G")))
    axis = DimAttr::kGap;
  else if (parser.parseInteger(axis))
    return {};
  if (parser.parseColon() || parser.parseInteger(extent) ||
      (succeeded(parser.parseOptionalColon()) && parser.parseInteger(stride)) ||
      parser.parseRSquare())
    return {};
  return parser.getChecked<DimAttr>(loc, parser.getContext(), axis, extent,
                                    stride);
}

static void printPiece(AsmPrinter &printer, DimAttr piece) {
  printer << '[';
  if (piece.isTensor())
    printer << piece.getAxis();
  else
    printer << (piece.isGap() ? 'G' : 'R');
  printer << ':' << piece.getExtent() << ':' << piece.getStride() << ']';
}

Attribute DimAttr::parse(AsmParser &parser, Type) {
  if (parser.parseLess() || parser.parseLSquare())
    return {};
  DimAttr piece = parsePieceBody(parser);
  return !piece || parser.parseGreater() ? Attribute() : piece;
}

void DimAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printPiece(printer, *this);
  printer << '>';
}

/// Parses the list of pieces. `boundary` counts those before the bar.
static ParseResult parsePieces(AsmParser &parser,
                               SmallVectorImpl<DimAttr> &pieces,
                               size_t &boundary) {
  if (parser.parseLSquare())
    return failure();
  if (succeeded(parser.parseOptionalRSquare()))
    return success();
  while (true) {
    DimAttr piece;
    if (succeeded(parser.parseOptionalLSquare()))
      piece = parsePieceBody(parser);
    else if (parser.parseAttribute(piece))
      return failure();
    if (!piece)
      return failure();
    pieces.push_back(piece);

    SMLoc loc = parser.getCurrentLocation();
    if (succeeded(parser.parseOptionalVerticalBar())) {
      if (boundary)
        return parser.emitError(loc, "a layout has only one '|'");
      boundary = pieces.size();
      if (succeeded(parser.parseOptionalRSquare()))
        return success();
    } else if (failed(parser.parseOptionalComma())) {
      return parser.parseRSquare();
    }
  }
}

static ParseResult parseRolls(AsmParser &parser,
                              SmallVectorImpl<int64_t> &rolls) {
  auto parseArgument = [&]() -> ParseResult {
    SMLoc loc = parser.getCurrentLocation();
    RollArgument argument{succeeded(parser.parseOptionalKeyword("axis")), 0};
    if (parser.parseInteger(argument.index))
      return failure();
    if (argument.index < 0)
      return parser.emitError(
          loc, "a roll argument is a piece's position or 'axis A', "
               "and neither is negative");
    rolls.push_back(argument.encode());
    return success();
  };
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return failure(parser.parseLParen() || parseArgument() ||
                   parser.parseComma() || parseArgument() ||
                   parser.parseRParen());
  });
}

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  int64_t n = 0;
  SmallVector<int64_t> rolls;
  SmallVector<DimAttr> pieces;
  size_t boundary = 0;
  llvm::StringSet<> seen;
  auto parseEntry = [&]() -> ParseResult {
    SMLoc keyLoc = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return failure();
    if (!seen.insert(key).second)
      return parser.emitError(keyLoc) << "'" << key << "' is given twice";
    if (key == "n")
      return parser.parseInteger(n);
    if (key == "rolls")
      return parseRolls(parser, rolls);
    if (key == "dims")
      return parsePieces(parser, pieces, boundary);
    return parser.emitError(keyLoc)
           << "unknown key '" << key << "'; a layout has n, rolls and dims";
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     parseEntry))
    return {};
  if (!seen.contains("n") || !seen.contains("dims")) {
    parser.emitError(loc, "a layout needs both n and dims");
    return {};
  }
  auto layout = parser.getChecked<LayoutAttr>(
      loc, parser.getContext(), n, ArrayRef(rolls), ArrayRef(pieces));
  if (layout && layout.getBoundary() != boundary) {
    parser.emitError(loc) << "with n = " << n << " the layout has "
                          << layout.getBoundary()
                          << " ciphertext piece(s), not " << boundary
                          << "; write '|' after the last of them";
    return {};
  }
  return layout;
}

void LayoutAttr::print(AsmPrinter &printer) const {
  printer << "<n = " << getN();
  if (!getRolls().empty()) {
    printer << ", rolls = [";
    llvm::interleaveComma(getRollList(), printer, [&](Roll roll) {
      printer << (roll.from.isAxis ? "(axis " : "(") << roll.from.index
              << (roll.by.isAxis ? ", axis " : ", ") << roll.by.index << ')';
    });
    printer << ']';
  }
  printer << ", dims = [";
  size_t boundary = getBoundary();
  for (auto [position, piece] : llvm::enumerate(getDims())) {
    if (position)
      printer << (position == boundary ? " " : ", ");
    printPiece(printer, piece);
    if (position + 1 == boundary)
      printer << " |";
  }
  printer << "]>";
}
