// GRU and LSTM. A whole sequence is one product that projects all its inputs,
// and for each direction a Loop around the cell.

#ifndef WELDNN_PASSES_DECOMPOSE_RECURRENT_H_
#define WELDNN_PASSES_DECOMPOSE_RECURRENT_H_

#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

Term GruCell(const Call& call);
std::vector<Term> LstmCell(const Call& call);
std::vector<Term> Gru(const Call& call);
std::vector<Term> Lstm(const Call& call);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_RECURRENT_H_
